package launcher

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// maxResponseFiles ends the reading of a file that names itself.
const maxResponseFiles = 100

const whiteSpace = " \t\n\v\f\r"

func isResponseFile(word string) bool { return strings.HasPrefix(word, "@") }

// expandResponseFiles replaces each @FILE with the words in it. After an error it returns what it has.
func expandResponseFiles(words []string) ([]string, error) {
	var expanded []string
	for files := 0; len(words) > 0; {
		word, rest := words[0], words[1:]
		if !isResponseFile(word) {
			expanded, words = append(expanded, word), rest
			continue
		}
		if files++; files > maxResponseFiles {
			return expanded, errors.New("the response files name each other without end")
		}
		if isStream(word[1:]) {
			return append(expanded, rest...), fmt.Errorf("%s can be read only once", word)
		}
		text, err := os.ReadFile(word[1:])
		if err != nil {
			return append(expanded, rest...), err
		}
		words = append(splitResponse(strings.TrimPrefix(string(text), "\ufeff")), rest...)
	}
	return expanded, nil
}

// splitResponse splits a response file as gcc and clang do. It is not a shell's syntax: a
// backslash escapes any character, in either kind of quotes too, and nothing else is special.
func splitResponse(text string) []string {
	var words []string
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if quote == 0 && strings.IndexByte(whiteSpace, c) >= 0 {
			if word != nil {
				words, word = append(words, string(word)), nil
			}
			continue
		}
		if word == nil {
			word = []byte{}
		}
		switch {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		default:
			word = append(word, c)
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words
}

// joinResponse is the inverse of splitResponse.
func joinResponse(words []string) string {
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, word := range words {
		text.WriteString(`"` + escape.Replace(word) + "\"\n")
	}
	return text.String()
}
