package presburger

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A SyntaxError says where and why a text is not a set, a map or an expression.
type SyntaxError struct {
	Line, Column int // from 1; columns count bytes
	Reason       string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Reason) }

func syntaxError(text string, offset int, reason string) *SyntaxError {
	before := text[:offset]
	return &SyntaxError{1 + strings.Count(before, "\n"), offset - strings.LastIndexByte(before, '\n'), reason}
}

type tokenKind int

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	symbolToken // punctuation or a keyword
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

func (t token) String() string {
	if t.kind == endToken {
		return "the end"
	}
	return strconv.Quote(t.text)
}

// scan splits text into tokens, the last of which is an endToken.
func scan(text string) ([]token, error) {
	var tokens []token
	for rest := text; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		offset := len(text) - len(rest)
		if rest == "" {
			return append(tokens, token{offset: offset}), nil
		}
		t, length := firstToken(rest)
		if length == 0 {
			r, _ := utf8.DecodeRuneInString(rest)
			return nil, syntaxError(text, offset, fmt.Sprintf("unexpected character %q", r))
		}
		t.offset = offset
		tokens, rest = append(tokens, t), rest[length:]
	}
}

// firstToken returns the token that text starts with and its length, which is 0 if there is none.
func firstToken(text string) (token, int) {
	if digits := prefix(text, isDigit); digits != "" {
		return token{kind: numberToken, text: digits}, len(digits)
	}
	if word := prefix(text, isNamePart); isKeyword(word) {
		return token{kind: symbolToken, text: word}, len(word)
	} else if isPlainName(word) {
		return token{kind: nameToken, text: word}, len(word)
	}
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' && quoted != `""` {
		name, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		if !isFresh(name) {
			return token{kind: nameToken, text: name}, len(quoted)
		}
	}
	for _, spelling := range [][2]string{
		{"->", "->"}, {"<=", "<="}, {">=", ">="}, {"!=", "!="}, {"==", "="},
		{"&&", "and"}, {"&", "and"}, {"||", "or"}, {"|", "or"}, {"!", "not"}, {"%", "mod"},
	} {
		if strings.HasPrefix(text, spelling[0]) {
			return token{kind: symbolToken, text: spelling[1]}, len(spelling[0])
		}
	}
	if strings.ContainsAny(text[:1], "()[]{},:;+-*/<=>") {
		return token{kind: symbolToken, text: text[:1]}, 1
	}
	return token{}, 0
}

func prefix(text string, accept func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, accept))]
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNamePart(r rune) bool {
	return unicode.IsLetter(r) || isDigit(r) || strings.ContainsRune("_#$@'.", r)
}

func isKeyword(word string) bool {
	switch word {
	case "and", "or", "not", "implies", "exists", "mod", "true", "false":
		return true
	}
	return false
}

func isPlainName(name string) bool {
	return name != "" && !strings.ContainsAny(name[:1], "0123456789'.") && prefix(name, isNamePart) == name && !isKeyword(name)
}

// spell returns a name as it is written: in double quotes unless it scans as a name.
func spell(name string) string {
	if isPlainName(name) {
		return name
	}
	return strconv.Quote(name)
}
