package c

import (
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// A survey follows the preprocessor through a file. cc/v4 tells its user of nothing but pragmas,
// so the directives of interest get numbered pragmas between them, which trigger events:
//
//	#define N 100
//	#define M 200
//	#pragma __polyloop_event 17
type survey struct {
	main     *source
	events   [][]event // of each pragma
	complete bool      // the preprocessor met no error
	steps    int       // of macro expansion
	fired    int
	depth    int // of #include
	macros   *macroHistory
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
	item
	macros macroTable
}

// A codeRun is the code between two directives.
type codeRun struct {
	start, end int // offsets in the file
	macros     macroTable
}

// A marked region is the text between two markers.
type marked struct {
	open, close marker
	directive   loops.Directive
}

func runSurvey(c *compiler) *survey {
	s := &survey{main: c.main, macros: newMacroHistory(), own: map[string]bool{}, plans: map[int]bool{}}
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
			refuse(s.main.find(`"polyloop`), "write #pragma polyloop on a line of its own", "a plan is given with _Pragma")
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
			refuse(e.file.pos(e.offset), "give each header an include guard", "more than %d directives are carried out", maxDirectives)
		}
		e.happen()
	}
}

func (s *survey) noteRun(file *source, run []item) {
	s.rereads = s.rereads || file == s.main && s.depth > 0
	if isNew := len(file.runs) == 0 || file.runs[len(file.runs)-1].end <= run[0].offset; isNew && (file != s.main || !s.rereads) {
		file.runs = append(file.runs, codeRun{run[0].offset, run[len(run)-1].next, s.macros.now()})
	}
}

func (s *survey) notePlan(file *source, it item) {
	switch {
	case file != s.main:
		refuse(file.pos(it.offset), "move the loop to the file itself", "#pragma polyloop is in a header, whose loops are not optimised")
	case len(it.words) < 3:
		refuse(file.pos(it.offset), "write off, or steps such as interchange(i,j)", "#pragma polyloop says nothing")
	}
	s.plans[it.offset] = true
}

func (s *survey) enterHeader(file *source, include item) {
	pos, operand := file.pos(include.offset), include.words[1:]
	name := s.expand(pos, pieces(operand))
	if file == s.main && len(name) == 1 && strings.HasPrefix(name[0].text, `"`) && operand[0].text[0] != '"' {
		s.computed = append(s.computed, HeaderName{operand[0].offset, file.tokenEnd(operand[len(operand)-1]), strings.Trim(name[0].text, `"`)})
	}
	if s.depth++; s.depth > maxNesting {
		refuse(pos, "a file that includes itself needs an include guard", "#include is nested deeper than %d levels", maxNesting)
	}
}

// checkCode expands a run of code, a line or a macro call at a time, before
// cc/v4 does. Its own limit counts neither the length of pasted tokens nor all of its work.
func (s *survey) checkCode(file *source, items []item) {
	for len(items) > 0 {
		n, depth := 1, nesting(items[0].text)
		for ; n < len(items) && (depth > 0 || items[n].lead < 0 || items[n].text == "("); n++ {
			depth += nesting(items[n].text)
		}
		if i := slices.IndexFunc(items[:n], func(it item) bool { return s.macros.now().lookup(it.text) != nil }); i >= 0 {
			s.expand(file.pos(items[i].offset), code(items[i:n]))
		}
		items = items[n:]
	}
}

// expand returns the expansion of list, and refuses the file if that takes too long.
func (s *survey) expand(pos diag.Pos, list []piece) []piece {
	e := newExpander(s.macros.now(), pos)
	e.steps = -len(list) // a long line is no explosion
	expanded := flatten(e.expand(list))
	if s.steps += e.steps; s.steps > maxExpansion {
		refuse(pos, macroHint, "macro expansion is too large")
	}
	return expanded
}

// checkConditions keeps the preprocessor from recursing over a huge #if or #elif.
func (s *survey) checkConditions(file *source, section []item) {
	for _, it := range section {
		pos := file.pos(it.offset)
		if strings.HasSuffix(it.directive(), "if") && len(s.expand(pos, pieces(it.words[1:]))) > maxChain {
			refuse(pos, nestingHint, "the condition is longer than %d tokens", maxChain)
		}
	}
}

// regions pairs the markers.
func (s *survey) regions() []marked {
	if s.operator {
		refuse(s.main.find(`"scop"`), "write #pragma scop and #pragma endscop on lines of their own", "a region is marked with _Pragma")
	}
	var regions []marked
	for pair := range slices.Chunk(s.markers, 2) {
		pos := s.main.pos(pair[0].offset)
		switch {
		case pair[0].pragma() != "scop":
			refuse(pos, "put #pragma scop before the loops", "#pragma endscop has no #pragma scop")
		case len(pair) == 1:
			refuse(pos, "put #pragma endscop after the loops", "#pragma scop has no #pragma endscop")
		case pair[1].pragma() != "endscop":
			refuse(s.main.pos(pair[1].offset), "end the first region with #pragma endscop",
				"#pragma scop is inside the region that starts on line %d", pos.Line)
		case len(regions) > 0 && pair[0].offset <= regions[len(regions)-1].open.offset:
			refuse(pos, "move the code to a file that is read once", "the file includes itself, so this region is read twice")
		case len(regions) == maxRegions:
			refuse(pos, splitHint, "the file has more than %d regions", maxRegions)
		}
		regions = append(regions, marked{open: pair[0], close: pair[1]})
	}
	return regions
}
