package cpp

import (
	"bytes"

	"polyloop/internal/diag"
)

// The limits keep a parser within a few seconds and 1 GB, and its recursion within the stack.
const (
	MaxBytes        = 4 << 20 // of one file
	MaxTokens       = 700_000 // as written, and again after preprocessing
	MaxNesting      = 256     // of brackets, of #if and of #include
	maxOwnExpansion = 200_000 // steps in expanding one region or one line
)

// What to do about a limit.
const (
	SplitHint   = "move the loops to be optimised into a smaller file of their own"
	NestingHint = "split the construct with temporaries or functions"
	MacroHint   = "look for a macro that repeats its argument, or another macro, at many levels"
)

func checkText(name string, text []byte) {
	if len(text) > MaxBytes {
		refuse(diag.Pos{File: name}, SplitHint, "the file is larger than %d MiB", MaxBytes>>20)
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		before := text[:at]
		pos := diag.Pos{File: name, Line: bytes.Count(before, []byte("\n")) + 1, Column: at - bytes.LastIndexByte(before, '\n')}
		refuse(pos, "give a C source file; convert UTF-16 to UTF-8 first", "the file is binary: it holds a NUL byte")
	}
}

// A rawDepth follows the nesting of a file as written, which the preprocessor recurses over.
type rawDepth struct{ parentheses, conditionals, tokens int }

func (d *rawDepth) check(s *Source, it Item) {
	switch {
	case it.Text == "(":
		d.parentheses++
	case it.Text == ")":
		d.parentheses = max(0, d.parentheses-1)
	case it.OpensConditional():
		d.conditionals++
	case it.Directive() == "endif":
		d.conditionals--
	}
	if max(d.parentheses, d.conditionals) > MaxNesting {
		refuse(s.Pos(it.Offset), NestingHint, "nesting is deeper than %d levels", MaxNesting)
	}
	if d.tokens += 1 + len(it.Words); d.tokens > MaxTokens {
		refuse(s.Pos(it.Offset), SplitHint, "the file has more than %d tokens", MaxTokens)
	}
}

func refuse(pos diag.Pos, hint, format string, args ...any) {
	panic(diag.At(pos, format, args...).WithHint("%s", hint))
}
