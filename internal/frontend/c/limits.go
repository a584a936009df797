package c

import (
	"bytes"
	"errors"
	"fmt"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
)

// MaxFileBytes is the size of the largest file that Read accepts.
const MaxFileBytes = cpp.MaxBytes

// The limits keep cc/v4 within a few seconds and 1 GB, and its recursion within the stack.
const (
	maxTotalBytes   = 32 << 20   // of the file and its headers
	maxChain        = 20_000     // tokens in one expression, or in one chain of else-ifs
	maxDirectives   = 500_000    // carried out
	maxExpansion    = 5_000_000  // steps in the whole file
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
	case len(g.outer) > cpp.MaxNesting:
		return excess{fmt.Sprintf("nesting is deeper than %d levels", cpp.MaxNesting), cpp.NestingHint}
	case g.chain > maxChain:
		return excess{fmt.Sprintf("a statement is longer than %d tokens", maxChain), cpp.NestingHint}
	case g.tokens > cpp.MaxTokens:
		return excess{fmt.Sprintf("the file has more than %d tokens after preprocessing", cpp.MaxTokens), cpp.SplitHint}
	}
	return nil
}

// An excess says which limit of a gauge was passed.
type excess struct{ cause, hint string }

func (e excess) Error() string { return e.cause }

// refuseExcess refuses the file if err comes from a gauge. The preprocessor's output has no
// positions, so there is one only if the text as written passes a limit too.
func refuseExcess(main *cpp.Source, err error) {
	var passed excess
	if !errors.As(err, &passed) {
		return
	}
	var g gauge
	for _, it := range main.Items {
		if it.Directive() == "" && g.add(it.Text) != nil {
			refuse(main.Pos(it.Offset), passed.hint, "%s", passed.cause)
		}
	}
	refuse(diag.Pos{File: main.Name}, passed.hint+", or "+cpp.MacroHint, "%s", passed.cause)
}
