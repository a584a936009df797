package c

import (
	"fmt"
	"strings"
)

const lineWidth = 100

// A writer collects indented lines of C and wraps the long ones.
type writer struct {
	strings.Builder
	depth int
}

// line writes one line. A directive starts in the first column and is never wrapped.
func (w *writer) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if text == "" || text[0] == '#' {
		w.WriteString(text + "\n")
		return
	}
	code := strings.TrimLeft(text, " \t")
	indent := strings.Repeat("  ", w.depth) + text[:len(text)-len(code)]
	margin := indent
	for {
		// Deeply nested code overshoots the width rather than crumble into words.
		at := breakPoint(code, max(lineWidth-len(margin), lineWidth/2))
		w.WriteString(margin + code[:at] + "\n")
		if at == len(code) {
			return
		}
		code, margin = code[at+1:], indent+"    "
	}
}

// indented runs write one level deeper.
func (w *writer) indented(write func()) {
	w.depth++
	write()
	w.depth--
}

// comment writes any text as a block comment, filled to the line width.
func (w *writer) comment(text string) {
	line := "/*"
	for i, word := range strings.Fields(commentText(text)) {
		if i > 0 && 2*w.depth+len(line)+len(word)+len("  */") > lineWidth {
			w.WriteString(strings.Repeat("  ", w.depth) + line + "\n")
			line = "  "
		}
		line += " " + word
	}
	w.WriteString(strings.Repeat("  ", w.depth) + line + " */\n")
}

// breakPoint returns the index of the space at which code should wrap, or len(code).
// Of the spaces in the last two thirds of the room it takes the one in the fewest
// brackets, then after the loosest operator, then the last.
func breakPoint(code string, room int) int {
	if len(code) <= room {
		return len(code)
	}
	best, bestCost, depth := len(code), 0, 0
	for i := 0; i < len(code) && (i <= room || best == len(code)); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '"', '\'':
			i = closingQuote(code, i)
		case ' ':
			tightness, breaks := tightnessAfter(code[:i])
			cost := 8*depth + tightness
			if breaks && i > room/3 && (best == len(code) || cost <= bestCost) {
				best, bestCost = i, cost
			}
		}
	}
	return best
}

func closingQuote(code string, open int) int {
	i := open + 1
	for ; i < len(code) && code[i] != code[open]; i++ {
		if code[i] == '\\' {
			i++
		}
	}
	return i
}

// tightnessAfter ranks the operator that ends code; a line may break only after one.
func tightnessAfter(code string) (tightness int, breaks bool) {
	if strings.HasSuffix(code, ",") || strings.HasSuffix(code, ";") {
		return 0, true
	}
	switch code[strings.LastIndexByte(code, ' ')+1:] {
	case "?", ":":
		return 1, true
	case "||":
		return 2, true
	case "&&":
		return 3, true
	case "+", "-", "|", "&", "^":
		return 4, true
	case "=", "+=", "-=", "*=", "<", "<=", ">", ">=", "==", "!=":
		return 5, true
	case "*", "/", "%":
		return 6, true
	}
	return 0, false
}
