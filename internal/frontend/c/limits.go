package c

import (
	"bytes"
	"errors"
	"fmt"

	"polyloop/internal/diag"
)

// MaxFileBytes is the size of the largest file that Read accepts.
const MaxFileBytes = 4 << 20

// The limits keep cc/v4 within a few seconds and 1 GB, and its recursion within the stack.
const (
	maxTotalBytes   = 32 << 20   // of the file and its headers
	maxTokens       = 700_000    // as written, and again after preprocessing
	maxNesting      = 256        // of brackets, of #if and of #include
	maxChain        = 20_000     // tokens in one expression, or in one chain of else-ifs
	maxDirectives   = 500_000    // carried out
	maxExpansion    = 5_000_000  // steps in the whole file
	maxOwnExpansion = 200_000    // steps in expanding one region or one line
	maxAnalysis     = 30_000_000 // tokens visited in studying the functions around all regions
	maxInlined      = 2000       // operations in the value of one call
	maxCopies       = 2000       // calls in one region, and branches that repeat what follows them
	maxInlinedLoops = 8          // in the functions that one region calls
	maxCallDepth    = 4
	maxInputs       = 1000 // of one region
	maxRegions      = 1000
)

// maxLocalBytes bounds an array that is declared in a region, which each run clears.
const maxLocalBytes = 4096

// ownAnalysis is what the nests of each function may spend before they draw on maxAnalysis,
// so that one huge function does not starve the others.
const ownAnalysis = 1_000_000

// surroundingPasses is about how often the function around a region is scanned, liveness aside.
const surroundingPasses = 10

const (
	splitHint   = "move the loops to be optimised into a smaller file of their own"
	nestingHint = "split the construct with temporaries or functions"
	macroHint   = "look for a macro that repeats its argument, or another macro, at many levels"
)

func checkText(name string, text []byte) {
	if len(text) > MaxFileBytes {
		refuse(diag.Pos{File: name}, splitHint, "the file is larger than %d MiB", MaxFileBytes>>20)
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		before := text[:at]
		pos := diag.Pos{File: name, Line: bytes.Count(before, []byte("\n")) + 1, Column: at - bytes.LastIndexByte(before, '\n')}
		refuse(pos, "give a C source file; convert UTF-16 to UTF-8 first", "the file is binary: it holds a NUL byte")
	}
}

// chargeAnalysis accounts for a number of passes over the region's function.
func (s *site) chargeAnalysis(passes int) {
	cost := passes * len(s.fn.tokens)
	if s.unmarked && s.fn.analysed+cost <= ownAnalysis {
		s.fn.analysed += cost
		return
	}
	if s.analysed += cost; s.analysed > maxAnalysis {
		refuse(s.where, "split the function", "the function is too long for this many regions and variables")
	}
}

// A rawDepth follows the nesting of a file as written, which the preprocessor recurses over.
type rawDepth struct{ parentheses, conditionals, tokens int }

func (d *rawDepth) check(s *source, it item) {
	switch {
	case it.text == "(":
		d.parentheses++
	case it.text == ")":
		d.parentheses = max(0, d.parentheses-1)
	case it.opensConditional():
		d.conditionals++
	case it.directive() == "endif":
		d.conditionals--
	}
	if max(d.parentheses, d.conditionals) > maxNesting {
		refuse(s.pos(it.offset), nestingHint, "nesting is deeper than %d levels", maxNesting)
	}
	if d.tokens += 1 + len(it.words); d.tokens > maxTokens {
		refuse(s.pos(it.offset), splitHint, "the file has more than %d tokens", maxTokens)
	}
}

// A gauge bounds the size of preprocessed text and the depth to which a parser recurses on it.
// That depth is at most the number of tokens in all unfinished constructs.
type gauge struct {
	tokens int
	chain  int   // tokens in unfinished constructs
	floor  int   // what a comma takes chain back to
	outer  []int // chain at each open bracket
	floors []int // floor at each open bracket
	ended  bool  // the last token may have ended a statement
}

// Write takes one token, as cc.Preprocess delivers them.
func (g *gauge) Write(text []byte) (int, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return len(text), nil
	}
	return len(text), g.add(string(text))
}

func (g *gauge) add(text string) error {
	if g.ended && text != "else" {
		g.chain = 0
		if len(g.outer) > 0 {
			g.chain = g.outer[len(g.outer)-1]
		}
		g.floor = g.chain
	}
	g.tokens, g.chain, g.ended = g.tokens+1, g.chain+1, text == ";" || text == "}"
	switch last := len(g.outer) - 1; text {
	case "(", "[", "{":
		g.outer, g.floors, g.floor = append(g.outer, g.chain), append(g.floors, g.floor), g.chain
	case ")", "]", "}":
		if last >= 0 {
			g.chain, g.floor = g.outer[last], g.floors[last]
			g.outer, g.floors = g.outer[:last], g.floors[:last]
		}
	case "?", ":", "else":
		g.floor = g.chain
	case ",":
		g.chain = g.floor
	}
	switch {
	case len(g.outer) > maxNesting:
		return excess{fmt.Sprintf("nesting is deeper than %d levels", maxNesting), nestingHint}
	case g.chain > maxChain:
		return excess{fmt.Sprintf("a statement is longer than %d tokens", maxChain), nestingHint}
	case g.tokens > maxTokens:
		return excess{fmt.Sprintf("the file has more than %d tokens after preprocessing", maxTokens), splitHint}
	}
	return nil
}

// An excess says which limit of a gauge was passed.
type excess struct{ cause, hint string }

func (e excess) Error() string { return e.cause }

// refuseExcess refuses the file if err comes from a gauge. The preprocessor's output has no
// positions, so there is one only if the text as written passes a limit too.
func refuseExcess(main *source, err error) {
	var passed excess
	if !errors.As(err, &passed) {
		return
	}
	var g gauge
	for _, it := range main.items {
		if it.directive() == "" && g.add(it.text) != nil {
			refuse(main.pos(it.offset), passed.hint, "%s", passed.cause)
		}
	}
	refuse(diag.Pos{File: main.name}, passed.hint+", or "+macroHint, "%s", passed.cause)
}
