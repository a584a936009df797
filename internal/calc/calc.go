// Package calc is a calculator for integer sets and maps, in the language of barvinok's iscc.
package calc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"polyloop/internal/diag"
	"polyloop/presburger"
)

// maxStatement bounds the length of a statement, in bytes.
const maxStatement = 1 << 20

// A Calculator runs statements as their lines arrive, and keeps the variables that they define.
// After an error it goes on with the next statement.
type Calculator struct {
	Failures int // the statements that have failed

	out, log                   io.Writer
	variables                  map[string]value
	prefix, infix, comparisons map[string]operator
	lexeme                     *regexp.Regexp

	pending             strings.Builder // the lines of the statement that is being read, without comments
	read                []token         // in them
	braces, parentheses int             // that they leave open
}

type token struct {
	text   string
	offset int // in pending
	pos    diag.Pos
}

func (t token) isName() bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	return first == '_' || unicode.IsLetter(first)
}

// New returns a calculator that prints its results and its errors.
func New(out, log io.Writer) *Calculator {
	return &Calculator{out: out, log: log, variables: map[string]value{},
		prefix: prefixOperators(), infix: infixOperators(), comparisons: comparisons(),
		lexeme: regexp.MustCompile(`[\pL_][\pL\d_']*|\d+|:=|->[*-]?|<<=?|>>=?|[<=>]=|[^\s\pZ]`)}
}

// Run reads and runs all statements of a file. A statement ends at a semicolon, or before a line that cannot continue it.
func (c *Calculator) Run(name string, input io.Reader) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, maxStatement)
	pos := diag.Pos{File: name, Line: 1}
	for ; lines.Scan(); pos.Line++ {
		for line := range strings.SplitSeq(lines.Text(), "\r") { // old Macs end lines so
			c.Line(pos, line)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return diag.At(pos, "the line is longer than %d bytes", maxStatement)
	}
	c.Flush()
	return lines.Err()
}

// Line reads one line, and runs the statements that it ends.
func (c *Calculator) Line(pos diag.Pos, line string) {
	line, _, _ = strings.Cut(strings.TrimPrefix(line, "\uFEFF"), "#")
	spans := c.lexeme.FindAllStringIndex(line, -1)
	if len(spans) > 0 && c.IsComplete() && !c.continues(line[spans[0][0]:spans[0][1]]) {
		c.Flush()
	}
	if len(c.read) == 0 {
		c.pending.Reset()
	}
	start := c.pending.Len()
	c.pending.WriteString(line + "\n")
	for _, span := range spans {
		pos.Column = span[0] + 1
		c.take(token{line[span[0]:span[1]], start + span[0], pos})
	}
	if len(c.read) > 0 && c.pending.Len()-c.read[0].offset > maxStatement {
		c.fail(diag.At(c.read[0].pos, "the statement is longer than %d bytes", maxStatement))
		c.read, c.braces, c.parentheses = nil, 0, 0
	}
}

func (c *Calculator) take(t token) {
	switch t.text {
	case "{":
		c.braces++
	case "}":
		c.braces--
	case "(":
		c.parentheses++
	case ")":
		c.parentheses--
	}
	if t.text == ";" && c.braces <= 0 {
		c.Flush()
	} else {
		c.read = append(c.read, t)
	}
}

// IsComplete reports whether the lines so far leave no statement half written.
func (c *Calculator) IsComplete() bool {
	return len(c.read) == 0 || c.braces <= 0 && c.parentheses <= 0 && !c.awaitsOperand(c.read[len(c.read)-1].text)
}

// continues reports whether a line that begins with a word goes on with the statement before it.
func (c *Calculator) continues(word string) bool {
	return word != "(" && c.infix[word] != nil || c.comparisons[word] != nil || word == ":="
}

func (c *Calculator) awaitsOperand(word string) bool {
	return c.continues(word) || c.prefix[word] != nil || word == "print"
}

// Flush runs what has been read as a statement.
func (c *Calculator) Flush() {
	if len(c.read) == 0 {
		return
	}
	last := c.read[len(c.read)-1]
	p := &parser{Calculator: c, tokens: append(c.read, token{pos: last.pos.Advance(1, len(last.text)+1)})}
	c.read, c.braces, c.parentheses = nil, 0, 0
	err := presburger.Try(func() error {
		result, err := p.statement()
		if result != nil {
			fmt.Fprintln(c.out, result.String())
		}
		return err
	})
	if limit, found := errors.AsType[*presburger.LimitError](err); found {
		c.fail(diag.At(last.pos, "cannot print the result: %v", limit))
	} else if err != nil {
		c.fail(err)
	}
}

func (c *Calculator) fail(err error) {
	c.Failures++
	fmt.Fprintln(c.log, err)
}
