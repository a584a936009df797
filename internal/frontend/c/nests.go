package c

import (
	"slices"

	"modernc.org/cc/v4"

	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A nest is a for or while statement that begins and ends in the file's own text, not in a macro's.
type nest struct {
	*loops.Nest
	site  site // what it is as a region by itself
	inner []*nest
	// alone is set if something that is not plain code, today or in another build, comes before it.
	alone bool
	next  *nest // the one that adjoins it
}

// A finder lists the nests of one function. Its site holds what is around the statement in hand.
type finder struct {
	site
	numbers map[int]int  // of each loop that is written in the function, by offset
	plain   map[int]bool // the offsets of each for, while, ; and } that is not in a macro's arguments
}

// allNests returns the outermost nests of the main file.
func (u *unit) allNests() []*loops.Nest {
	var all []*loops.Nest
	for _, d := range u.definitions {
		if u.offset(d.CompoundStatement.Token) >= 0 {
			all = slices.Concat(all, within(u.nestsOf(u.function(d)), 0, len(u.Text)), u.unreadNests(d))
		}
	}
	return all
}

// unreadNests returns one nest that stands for all in a function whose body could not be parsed.
func (u *unit) unreadNests(d *cc.FunctionDefinition) []*loops.Nest {
	start, end := u.offset(d.CompoundStatement.Token), u.offset(d.CompoundStatement.Token2)
	body, cause := u.Between(start, end), u.whyUnread(start)
	first := slices.IndexFunc(body, func(it cpp.Item) bool { return it.Text == "for" })
	if cause == nil || first < 0 {
		return nil
	}
	region := &loops.Region{Pos: u.Pos(body[first].Offset), Func: d.Declarator.Name(), Refusal: cause}
	return []*loops.Nest{{Pos: region.Pos, Func: region.Func, Number: 1, Total: 1,
		ReadThrough: func(*loops.Nest) *loops.Region { return region }}}
}

// within returns the outermost nests that lie between two offsets.
func within(nests []*nest, start, end int) []*loops.Nest {
	var found []*loops.Nest
	for _, n := range nests {
		if start <= n.site.start && n.site.end <= end {
			found = append(found, n.Nest)
		} else if n.site.start < end && start < n.site.end {
			found = append(found, within(n.inner, start, end)...)
		}
	}
	return found
}

func (u *unit) nestsOf(fn *function) []*nest {
	if !fn.searched {
		f := finder{site: site{unit: u, fn: fn, scope: fn.span(fn.CompoundStatement), unmarked: true}, numbers: map[int]int{}, plain: map[int]bool{}}
		f.readText()
		fn.nests, fn.searched = f.block(fn.CompoundStatement), true
	}
	return fn.nests
}

func (f finder) readText() {
	body, depth := f.fn.CompoundStatement, 0
	for _, it := range f.Between(f.offset(body.Token), f.offset(body.Token2)) {
		if it.Text == "for" || it.Text == "while" {
			f.numbers[it.Offset] = len(f.numbers) + 1
		}
		if f.RunAt(it.Offset) == nil {
			continue
		}
		switch it.Text {
		case "(", ")":
			depth += cpp.Nesting(it.Text)
		case "for", "while", ";", "}":
			f.plain[it.Offset] = depth == 0 && !f.history.MayReplace(it.Text)
		}
	}
}

func (f finder) block(block *cc.CompoundStatement) []*nest {
	var nests []*nest
	for _, item := range blockItems(block) {
		statement, _ := item.(*cc.Statement)
		found := f.statement(statement)
		if len(nests) > 0 && len(found) == 1 {
			f.join(nests[len(nests)-1], found[0])
		}
		nests = append(nests, found...)
	}
	return nests
}

// join lets b share a region with a, if they are neighbours in a block with nothing between them.
func (f finder) join(a, b *nest) {
	if a.site.scope == b.site.scope && !a.alone && !b.alone && len(f.Between(a.site.end, b.site.start)) == 0 {
		a.next, b.Adjoins = b, true
	}
}

// statement returns the outermost nests at or below n, which may be nil.
func (f finder) statement(n *cc.Statement) []*nest {
	if n == nil || n.Case == cc.StatementExpr || n.Case == cc.StatementJump {
		return nil
	}
	first := f.fn.span(n).first
	before, start := f.itemsBefore(first), f.offset(f.fn.tokensIn(span{first, first})[0])
	if start < 0 || f.hasPragmaOperator(slices.Concat(before, f.Between(start, start+1))) {
		return nil
	}
	inside, searchable := f, true
	for _, it := range before {
		if isOff(it) {
			return nil
		}
		if appliesToStatement(it) {
			searchable = searchable && f.allowsCalls(it)
			inside.team = inside.team.entering(it, first)
		}
	}
	var inner []*nest
	if searchable {
		inner = inside.children(n)
	}
	if found := f.nest(n, before, inner); found != nil {
		return []*nest{found}
	}
	return inner
}

func (f finder) children(n *cc.Statement) []*nest {
	f.scope = span{}
	switch n.Case {
	case cc.StatementCompound:
		f.scope = f.fn.span(n)
		return f.block(n.CompoundStatement)
	case cc.StatementLabeled:
		return f.statement(n.LabeledStatement.Statement)
	case cc.StatementSelection:
		return append(f.statement(n.SelectionStatement.Statement), f.statement(n.SelectionStatement.Statement2)...)
	case cc.StatementIteration:
		f.loops = append(slices.Clip(f.loops), n.IterationStatement)
		return f.statement(n.IterationStatement.Statement)
	}
	return nil
}

// nest returns n as a nest, or nil if it is not one.
func (f finder) nest(n *cc.Statement, before []cpp.Item, inner []*nest) *nest {
	s := f.site
	s.nodes, s.span = []cc.Node{n}, f.fn.span(n)
	tokens := f.fn.tokensIn(s.span)
	s.start, s.end = f.offset(tokens[0]), f.offset(tokens[len(tokens)-1])+1
	isLoop := tokens[0].SrcStr() == "for" || tokens[0].SrcStr() == "while" && looksCounted(n.IterationStatement)
	if !isLoop || !f.plain[s.start] || !f.plain[s.end-1] {
		return nil
	}
	s.where, s.macros, s.parallel = f.Pos(s.start), f.RunAt(s.start).Macros, f.parallelFor(before)
	plans := f.activePlans(before)
	found := &nest{site: s, inner: inner,
		alone: s.scope == span{} || slices.ContainsFunc(before, appliesToStatement) || hidesCode(before) || len(plans) > 0,
		Nest: &loops.Nest{Pos: s.where, Func: f.fn.Declarator.Name(), Number: f.numbers[s.start], Total: len(f.numbers),
			Inner: within(inner, s.start, s.end), Directive: f.directive(plans)}}
	f.nestPlans[found.Nest] = plans
	found.ReadThrough = found.readThrough
	if s.parallel != nil {
		found.Parallel = f.Pos(s.parallel.Offset)
	}
	return found
}

// hidesCode reports whether the items before a statement may begin it in another build, as an
// if under #ifdef does. The first item is the end of what comes before.
func hidesCode(before []cpp.Item) bool {
	written := cpp.Words(before)
	return len(written) > 1 && written[len(written)-1] != ";"
}

func (n *nest) readThrough(last *loops.Nest) *loops.Region {
	s := n.site
	for next := n; next.Nest != last; {
		next = next.next
		s.nodes, s.span.last, s.end = slices.Concat(s.nodes, next.site.nodes), next.site.span.last, next.site.end
	}
	region := &loops.Region{Pos: s.where, Func: n.Func, Start: s.start, End: s.end, Directive: n.Directive}
	if s.parallel != nil {
		region.Start = s.parallel.start
	}
	_, region.Refusal = attempt(region.Pos, func() *loops.Region {
		s.chargeAnalysis(surroundingPasses)
		s.checkUnmarked()
		s.checkDirectives()
		s.checkOneBranch()
		s.checkSurroundings()
		region.FuncStart = s.funcStart()
		translate(&s, region)
		return region
	})
	return region
}

// checkUnmarked refuses what only the user, by marking it, could vouch for.
func (s *site) checkUnmarked() {
	for _, h := range s.hazards {
		if h.start < s.end && s.start < h.end {
			panic(h.cause)
		}
	}
	heading := s.gaps[max(0, s.gapCount[s.fn.FunctionDefinition]-1)].first
	above := s.Items[heading:max(heading, s.Index(s.offset(s.fn.CompoundStatement.Token)))]
	if i := slices.IndexFunc(above, isOff); i >= 0 {
		refuse(s.Pos(above[i].Offset), "", "#pragma polyloop off is above %s", s.fn.Declarator.Name())
	}
	if s.hasOwnOptions(above) {
		refuse(s.where, "", "%s has options of its own, which a kernel would not share", s.fn.Declarator.Name())
	}
	for _, it := range s.Items[s.Index(s.end):] {
		if it.Text == "else" && s.RunAt(it.Offset) == nil {
			refuse(s.Pos(it.Offset), "put braces around the loop's body", "in another build, this else may belong to the loop")
		}
		if s.RunAt(it.Offset) != nil {
			break
		}
	}
}

// hasOwnOptions reports whether the heading of a function may have it compiled with other options than the file.
func (u *unit) hasOwnOptions(heading []cpp.Item) bool {
	reached := u.history.Reach(cpp.Words(heading))
	options := []string{"optimize", "__optimize__", "optnone", "target", "__target__", "target_clones"}
	return (reached["__attribute__"] || reached["gnu"]) && slices.ContainsFunc(options, func(name string) bool { return reached[name] })
}
