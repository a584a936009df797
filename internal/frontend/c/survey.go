package c

import (
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A survey follows the preprocessor through a file. cc/v4 tells its user of nothing but pragmas,
// so the directives of interest get numbered pragmas between them, which trigger events:
//
//	#define N 100
//	#define M 200
//	#pragma __polyloop_event 17
type survey struct {
	main     *cpp.Source
	events   [][]event // of each pragma
	complete bool      // the preprocessor met no error
	steps    int       // of macro expansion
	fired    int
	depth    int // of #include
	macros   *cpp.MacroHistory
	markers  []marker
	plans    map[int]bool // the offsets of its active plan pragmas
	computed []HeaderName // the quoted names that it includes through macros
	rereads  bool         // the main file includes itself
	// own holds the names that the user's files define as macros.
	own map[string]bool
	// operator is set if _Pragma("scop") was met.
	operator bool
}

const eventPragma = "__polyloop_event"

// A marker is an active #pragma scop or #pragma endscop.
type marker struct {
	cpp.Item
	macros cpp.MacroTable
}

// A marked region is the text between two markers.
type marked struct {
	open, close marker
	directive   loops.Directive
}

func runSurvey(c *compiler) *survey {
	s := &survey{main: c.main, macros: cpp.NewMacroHistory(), own: map[string]bool{}, plans: map[int]bool{}}
	config, sources := c.setUp(s.instrument, s.onPragma)
	// The parse meets any other error again, and at its true position.
	err := cc.Preprocess(config, sources, &gauge{})
	refuseExcess(c.main, err)
	s.complete = err == nil
	return s
}

func (s *survey) onPragma(words []cc.Token) error {
	switch words[0].SrcStr() {
	case "scop":
		s.operator = s.operator || words[0].Position().Filename == "_Pragma_"
	case "polyloop":
		if words[0].Position().Filename == "_Pragma_" && (len(words) < 2 || words[1].SrcStr() != "off") {
			refuse(s.main.Find(`"polyloop`), "write #pragma polyloop on a line of its own", "a plan is given with _Pragma")
		}
	case eventPragma:
		if n, err := strconv.Atoi(words[len(words)-1].SrcStr()); err == nil && n < len(s.events) {
			s.fire(s.events[n])
		}
	}
	return nil
}

func (s *survey) fire(events []event) {
	for _, e := range events {
		if s.fired++; s.fired > maxDirectives {
			refuse(e.file.Pos(e.offset), "give each header an include guard", "more than %d directives are carried out", maxDirectives)
		}
		e.happen()
	}
}

func (s *survey) noteRun(file *cpp.Source, run []cpp.Item) {
	s.rereads = s.rereads || file == s.main && s.depth > 0
	if isNew := len(file.Runs) == 0 || file.Runs[len(file.Runs)-1].End <= run[0].Offset; isNew && (file != s.main || !s.rereads) {
		file.Runs = append(file.Runs, cpp.CodeRun{Start: run[0].Offset, End: run[len(run)-1].Next, Macros: s.macros.Now()})
	}
}

func (s *survey) notePlan(file *cpp.Source, it cpp.Item) {
	switch {
	case file != s.main:
		refuse(file.Pos(it.Offset), "move the loop to the file itself", "#pragma polyloop is in a header, whose loops are not optimised")
	case len(it.Words) < 3:
		refuse(file.Pos(it.Offset), "write off, or steps such as interchange(i,j)", "#pragma polyloop says nothing")
	}
	s.plans[it.Offset] = true
}

func (s *survey) enterHeader(file *cpp.Source, include cpp.Item) {
	pos, operand := file.Pos(include.Offset), include.Words[1:]
	name := s.expand(pos, cpp.Pieces(operand))
	if file == s.main && len(name) == 1 && strings.HasPrefix(name[0].Text, `"`) && operand[0].Text[0] != '"' {
		s.computed = append(s.computed, HeaderName{operand[0].Offset, file.TokenEnd(operand[len(operand)-1]), strings.Trim(name[0].Text, `"`)})
	}
	if s.depth++; s.depth > cpp.MaxNesting {
		refuse(pos, "a file that includes itself needs an include guard", "#include is nested deeper than %d levels", cpp.MaxNesting)
	}
}

// checkCode expands a run of code, a line or a macro call at a time, before
// cc/v4 does. Its own limit counts neither the length of pasted tokens nor all of its work.
func (s *survey) checkCode(file *cpp.Source, items []cpp.Item) {
	for len(items) > 0 {
		n, depth := 1, cpp.Nesting(items[0].Text)
		for ; n < len(items) && (depth > 0 || items[n].Lead < 0 || items[n].Text == "("); n++ {
			depth += cpp.Nesting(items[n].Text)
		}
		if i := slices.IndexFunc(items[:n], func(it cpp.Item) bool { return s.macros.Now().Lookup(it.Text) != nil }); i >= 0 {
			s.expand(file.Pos(items[i].Offset), cpp.Code(items[i:n]))
		}
		items = items[n:]
	}
}

// expand returns the expansion of list, and refuses the file if that takes too long.
func (s *survey) expand(pos diag.Pos, list []cpp.Piece) []cpp.Piece {
	e := cpp.NewExpander(s.macros.Now(), pos)
	e.Steps = -len(list) // a long line is no explosion
	expanded := cpp.Flatten(e.Expand(list))
	if s.steps += e.Steps; s.steps > maxExpansion {
		refuse(pos, cpp.MacroHint, "macro expansion is too large")
	}
	return expanded
}

// checkConditions keeps the preprocessor from recursing over a huge #if or #elif.
func (s *survey) checkConditions(file *cpp.Source, section []cpp.Item) {
	for _, it := range section {
		pos := file.Pos(it.Offset)
		if strings.HasSuffix(it.Directive(), "if") && len(s.expand(pos, cpp.Pieces(it.Words[1:]))) > maxChain {
			refuse(pos, cpp.NestingHint, "the condition is longer than %d tokens", maxChain)
		}
	}
}

// regions pairs the markers.
func (s *survey) regions() []marked {
	if s.operator {
		refuse(s.main.Find(`"scop"`), "write #pragma scop and #pragma endscop on lines of their own", "a region is marked with _Pragma")
	}
	var regions []marked
	for pair := range slices.Chunk(s.markers, 2) {
		pos := s.main.Pos(pair[0].Offset)
		switch {
		case pair[0].Pragma() != "scop":
			refuse(pos, "put #pragma scop before the loops", "#pragma endscop has no #pragma scop")
		case len(pair) == 1:
			refuse(pos, "put #pragma endscop after the loops", "#pragma scop has no #pragma endscop")
		case pair[1].Pragma() != "endscop":
			refuse(s.main.Pos(pair[1].Offset), "end the first region with #pragma endscop",
				"#pragma scop is inside the region that starts on line %d", pos.Line)
		case len(regions) > 0 && pair[0].Offset <= regions[len(regions)-1].open.Offset:
			refuse(pos, "move the code to a file that is read once", "the file includes itself, so this region is read twice")
		case len(regions) == maxRegions:
			refuse(pos, cpp.SplitHint, "the file has more than %d regions", maxRegions)
		}
		regions = append(regions, marked{open: pair[0], close: pair[1]})
	}
	return regions
}
