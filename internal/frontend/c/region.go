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

// A site is a region in its function.
type site struct {
	*unit
	fn         *function
	macros     cpp.MacroTable // at the region
	where      diag.Pos       // of #pragma scop, or of the first loop
	start, end int            // offsets in the file
	span       span
	nodes      []cc.Node                // the statements and declarations
	scope      span                     // of the block or statement that the region is part of; empty for a nest outside a block
	loops      []*cc.IterationStatement // around the region, outermost first

	unmarked bool
	parallel *parallelFor // the user's pragma, if the region is one nest that has one
	team     *team        // the OpenMP construct around an unmarked region, if any
}

func (u *unit) region(m marked) *loops.Region {
	region := &loops.Region{Pos: u.Pos(m.open.Offset), Start: m.open.Next, End: u.markerLine(m.close.Item), Directive: m.directive}
	_, region.Refusal = attempt(region.Pos, func() *loops.Region {
		s := &site{unit: u, macros: m.open.macros, where: region.Pos, start: region.Start, end: region.End}
		if cause := u.whyUnread(s.start); cause != nil {
			panic(cause)
		}
		s.findFunction()
		region.Func = s.fn.Declarator.Name()
		region.Nests = within(s.nestsOf(s.fn), s.start, s.end)
		s.chargeAnalysis(surroundingPasses)
		s.checkDirectives()
		s.checkOneBranch()
		s.findStatements()
		s.checkSurroundings()
		s.skipDeclarations()
		region.FuncStart = s.funcStart()
		translate(s, region)
		region.Start = s.start
		return region
	})
	return region
}

// markerLine returns where the line of a directive begins, or the comment that ends on that line.
func (u *unit) markerLine(it cpp.Item) int {
	if start := u.LineStart(it.Offset); strings.TrimSpace(u.Text[start:it.Offset]) == "" {
		return start
	}
	return it.Lead
}

// offset returns the place of n in the main file, or -1. A token that came out of a macro has
// the place of the macro's name.
func (u *unit) offset(n cc.Node) int {
	if pos := n.Position(); pos.Filename == u.Name {
		return pos.Offset
	}
	return -1
}

func (s *site) findFunction() {
	for _, definition := range s.definitions {
		body := definition.CompoundStatement
		if open := s.offset(body.Token); 0 <= open && open < s.start && s.end <= s.offset(body.Token2) {
			s.fn = s.function(definition)
			return
		}
	}
	refuse(s.where, "put both pragmas inside the body of one function", "the region is not inside a function")
}

func (s *site) checkDirectives() {
	const hint = "move it out of the region, or mark the loops inside it"
	for _, it := range s.Between(s.start, s.end) {
		switch {
		case isPlan(it) && !s.plans[it.Offset]: // the region's own, or one that is skipped
		case s.isHint(it):
		case it.Pragma() != "":
			refuse(s.Pos(it.Offset), hint, "the region contains #pragma %s", it.Pragma())
		case it.Directive() != "" && !it.IsConditional():
			refuse(s.Pos(it.Offset), hint, "the region contains #%s, so its meaning may change from build to build", it.Directive())
		}
	}
	if s.hasPragmaOperator(s.Between(s.start, s.end)) {
		refuse(s.where, hint, "the region contains _Pragma")
	}
}

func (s *site) checkOneBranch() {
	depth := 0
	for _, it := range s.Between(s.start, s.end) {
		if it.OpensConditional() {
			depth++
		} else if it.IsConditional() && depth == 0 {
			depth = -1
			break
		} else if it.Directive() == "endif" {
			depth--
		}
	}
	if depth != 0 {
		refuse(s.where, "let it begin and end on the same side of the #if", "the region crosses an #if")
	}
}

// hasPragmaOperator reports whether items may come to a _Pragma in some build.
func (u *unit) hasPragmaOperator(items []cpp.Item) bool {
	return u.history.Reach(cpp.Words(items))["_Pragma"]
}

// findStatements finds the run of statements that the region consists of.
func (s *site) findStatements() {
	inside := func(t cc.Token) bool { return s.start <= s.offset(t) && s.offset(t) < s.end }
	first := slices.IndexFunc(s.fn.tokens, inside)
	if first < 0 {
		refuse(s.where, "put a loop nest between the pragmas", "the region is empty")
	}
	last := first
	for inside(s.fn.tokens[last+1]) {
		last++
	}
	s.span = span{s.fn.tokens[first].Seq(), s.fn.tokens[last].Seq()}
	s.searchBlock(s.fn.CompoundStatement)
	if s.nodes == nil {
		refuse(s.where, "put both pragmas in the same block, around whole statements", "the region is not a run of whole statements")
	}
	if next := s.fn.tokens[last+1]; next.SrcStr() == "else" {
		refuse(s.where, "put braces around the region, pragmas included", "the region is followed by else")
	}
}

func (s *site) searchBlock(block *cc.CompoundStatement) {
	items := blockItems(block)
	first := slices.IndexFunc(items, func(n cc.Node) bool { return s.fn.span(n).holds(s.span.first) })
	last := slices.IndexFunc(items, func(n cc.Node) bool { return s.fn.span(n).holds(s.span.last) })
	if first < 0 || last < 0 {
		return
	}
	head, isStatement := items[first].(*cc.Statement)
	for isStatement && head.LabeledStatement != nil && s.fn.span(head).first < s.span.first {
		head = head.LabeledStatement.Statement
		items[first] = head
	}
	switch {
	case s.fn.span(items[first]).first == s.span.first && s.fn.span(items[last]).last == s.span.last:
		s.nodes, s.scope = items[first:last+1], s.fn.span(block)
	case first == last && isStatement:
		s.searchStatement(head)
	}
}

func (s *site) searchStatement(n *cc.Statement) {
	if n == nil || !s.fn.span(n).holds(s.span.first) {
		return
	}
	switch {
	case s.fn.span(n) == s.span:
		s.nodes, s.scope = []cc.Node{n}, s.span
	case n.CompoundStatement != nil:
		s.searchBlock(n.CompoundStatement)
	case n.LabeledStatement != nil:
		s.searchStatement(n.LabeledStatement.Statement)
	case n.SelectionStatement != nil:
		s.searchStatement(n.SelectionStatement.Statement)
		s.searchStatement(n.SelectionStatement.Statement2)
	case n.IterationStatement != nil:
		s.loops = append(s.loops, n.IterationStatement)
		s.searchStatement(n.IterationStatement.Statement)
	}
}

// checkSurroundings refuses a region that cannot be put under an if that calls a static function.
func (s *site) checkSurroundings() {
	if d := s.fn.Declarator; d.IsInline() && !d.IsStatic() {
		refuse(s.where, "make it static inline", "%s is inline but not static, so it may not call a static kernel", d.Name())
	}
	const hint = "mark the loops inside the statement that it applies to"
	before := s.itemsBefore(s.span.first)
	for _, it := range before {
		if appliesToStatement(it) && s.parallel == nil {
			refuse(s.Pos(it.Offset), hint, "#pragma %s applies to the first statement of the region", it.Pragma())
		}
	}
	if s.hasPragmaOperator(before) {
		refuse(s.where, hint, "a _Pragma applies to the first statement of the region")
	}
	for i, loop := range s.loops {
		for _, it := range s.itemsBefore(loop.Token.Seq()) {
			if boundLoops(it) > len(s.loops)-i {
				refuse(s.Pos(it.Offset), hint, "#pragma %s also applies to a loop of the region", it.Pragma())
			}
		}
	}
}

// itemsBefore returns what is written from the token before number seq up to that token.
func (s *site) itemsBefore(seq int) []cpp.Item {
	at := len(s.fn.tokensIn(span{0, seq - 1}))
	if at == 0 {
		return nil
	}
	return s.Between(max(0, s.offset(s.fn.tokens[at-1])), s.offset(s.fn.tokens[at]))
}

func appliesToStatement(it cpp.Item) bool {
	switch it.Pragma() {
	case "", "scop", "endscop", "message", "push_macro", "pop_macro":
		return false
	case "polyloop":
		return isOff(it)
	}
	return len(it.Words) < 3 || it.Words[2].Text != "diagnostic" && it.Words[2].Text != "barrier"
}

// boundLoops returns how many nested loops a pragma such as omp for collapse(2) applies to.
func boundLoops(it cpp.Item) int {
	count := 0
	for i := 2; it.Pragma() != "" && i+2 < len(it.Words); i++ {
		if clause := it.Words[i].Text; (clause == "collapse" || clause == "ordered") && it.Words[i+1].Text == "(" {
			n, err := strconv.Atoi(it.Words[i+2].Text)
			if err != nil {
				return cpp.MaxNesting
			}
			count = max(count, n)
		}
	}
	return count
}

// skipDeclarations moves the start of the region past leading declarations that cannot go into
// braces, because what they declare is used after the region, or into a kernel.
func (s *site) skipDeclarations() {
	later := s.laterWords()
	skipped, leading := 0, true
	for i, n := range s.nodes {
		d, ok := n.(*cc.Declaration)
		if leading = leading && ok; !ok {
			continue
		}
		used := slices.IndexFunc(initDeclarators(d), func(d *cc.InitDeclarator) bool { return later[d.Declarator.Name()] })
		switch {
		case leading && (used >= 0 || !declaresVariables(d)):
			skipped = i + 1
		case used >= 0:
			name := initDeclarators(d)[used].Declarator.NameTok()
			refuse(s.Pos(s.offset(name)), "declare it before #pragma scop", "%s is declared in the region and used after it", name.SrcStr())
		}
	}
	if skipped == 0 {
		return
	}
	if skipped == len(s.nodes) {
		refuse(s.where, "put a loop nest between the pragmas", "the region has only declarations")
	}
	s.nodes = s.nodes[skipped:]
	s.span.first = s.fn.span(s.nodes[0]).first
	before := s.itemsBefore(s.span.first)
	if len(before) != 1 || before[0].Text != ";" || before[0].Next < 0 {
		refuse(s.where, "declare it before #pragma scop", "a declaration that must stay outside the kernel does not end its line")
	}
	s.start = before[0].Next
}

// laterWords returns the words that may occur, in any build, between the region and the end of its block.
func (s *site) laterWords() map[string]bool {
	rest := s.fn.tokensIn(span{s.span.last + 1, s.scope.last})
	if len(rest) == 0 {
		return nil
	}
	later := cpp.Words(s.Between(s.end, s.offset(rest[len(rest)-1])))
	for _, t := range rest {
		later = append(later, t.SrcStr())
	}
	return s.history.Reach(later)
}

// declaresVariables reports whether d declares only automatic scalars and pointers.
func declaresVariables(d *cc.Declaration) bool {
	all := initDeclarators(d)
	return len(all) > 0 && !contains[*cc.EnumeratorList](d) && !slices.ContainsFunc(all, func(init *cc.InitDeclarator) bool {
		d := init.Declarator
		return !isAutomatic(d) || d.IsTypename() || !cc.IsScalarType(d.Type())
	})
}
