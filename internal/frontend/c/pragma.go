package c

import (
	"slices"
	"sync"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// A clause is a word of a pragma, with the words in the parentheses after it.
type clause struct {
	name     string
	operands []string
}

// clauses takes apart what follows the first word of a pragma.
func clauses(it cpp.Item) []clause {
	var all []clause
	depth := 0
	for _, word := range it.Words[min(2, len(it.Words)):] {
		outer := depth
		depth += cpp.Nesting(word.Text)
		switch {
		case outer > 0 && depth > 0 && len(all) > 0:
			all[len(all)-1].operands = append(all[len(all)-1].operands, word.Text)
		case outer <= 0 && depth <= 0 && word.Text != ",":
			all = append(all, clause{name: word.Text})
		}
	}
	return all
}

// clauseOperands returns the words that pragmas among items may read, as in num_threads(n).
func clauseOperands(items []cpp.Item) []string {
	var operands []string
	for _, it := range items {
		if it.Pragma() == "" {
			continue
		}
		for _, c := range clauses(it) {
			if c.name != "private" && c.name != "shared" {
				operands = append(append(operands, c.name), c.operands...)
			}
		}
	}
	return operands
}

// A hazard is a stretch of the file in which no nest may be changed unless it is marked.
type hazard struct {
	start, end int // offsets
	cause      *diag.Diagnostic
}

// studyPragmas looks for those that reach further than the next statement.
func (u *unit) studyPragmas() {
	var pushed []int // for each float_control(push), how many hazards there were
	outline := sync.OnceValue(u.Declarations)
	for i, it := range u.Items {
		if it.Pragma() == "" {
			continue
		}
		u.openMP = u.openMP || it.Pragma() == "omp"
		h := hazard{end: len(u.Text), cause: diag.At(u.Pos(it.Offset), "#pragma %s may change how or where these loops run", it.Pragma())}
		switch last := len(pushed) - 1; {
		case movesFunctions(it):
			u.hazards = append(u.hazards, h)
		case !setsFloatRules(it):
		case it.HasWord("pop") && last >= 0 && u.isActive(it.Offset):
			for k := pushed[last]; k < len(u.hazards); k++ {
				if u.hazards[k].start > 0 {
					u.hazards[k].end = min(u.hazards[k].end, it.Offset)
				}
			}
			pushed = pushed[:last]
		default:
			if it.HasWord("push") {
				pushed = append(pushed, len(u.hazards))
			}
			h.start = it.Offset
			if k := slices.IndexFunc(outline(), func(d cpp.Declaration) bool { return 0 < d.Body && d.Body < i && i < d.Last }); k >= 0 {
				h.end = u.Items[outline()[k].Last].Offset
			}
			u.hazards = append(u.hazards, h)
		}
	}
}

// setsFloatRules reports whether a pragma changes floating-point arithmetic from where it
// stands to the end of its block or file.
func setsFloatRules(it cpp.Item) bool {
	return slices.Contains([]string{"STDC", "float_control", "fp_contract", "fenv_access"}, it.Pragma()) ||
		it.Pragma() == "clang" && it.HasWord("fp")
}

// movesFunctions reports whether a pragma has functions compiled for a device or for vector lanes.
func movesFunctions(it cpp.Item) bool {
	return it.Pragma() == "acc" || it.Pragma() == "omp" && (it.HasWord("target") || it.HasWord("declare") && it.HasWord("simd", "variant"))
}

// allowsCalls reports whether the statement under a pragma may call a kernel.
func (u *unit) allowsCalls(it cpp.Item) bool {
	all := clauses(it)
	switch it.Pragma() {
	case "unroll", "nounroll":
		return true
	case "GCC":
		return len(all) > 0 && all[0].name == "unroll"
	case "omp":
		return !slices.ContainsFunc(all, func(c clause) bool {
			switch c.name {
			case "parallel", "for", "single", "master", "critical", "sections", "section", "task", "nowait", "if",
				"private", "firstprivate", "shared", "reduction", "collapse", "schedule", "num_threads", "proc_bind":
				return u.history.MayReplace(c.name)
			}
			return c.name != "default" || !slices.Equal(c.operands, []string{"shared"})
		})
	}
	return false
}

// isHint reports whether a pragma only tells the compiler how to unroll or vectorise the loop below it.
// A reduction clause is more: it lets the compiler regroup sums, and a kernel that did not would lose to that.
func (u *unit) isHint(it cpp.Item) bool {
	all := clauses(it)
	switch it.Pragma() {
	case "unroll", "nounroll":
		return true
	case "GCC":
		return len(all) > 0 && (all[0].name == "unroll" || all[0].name == "ivdep")
	case "omp":
		return len(all) > 0 && all[0].name == "simd" && !slices.ContainsFunc(all[1:], func(c clause) bool {
			return !slices.Contains([]string{"aligned", "simdlen", "safelen"}, c.name) || u.history.MayReplace(c.name)
		})
	}
	return false
}

// isConstruct reports whether an OpenMP pragma applies to n.
func (s *site) isConstruct(n *cc.Statement) bool {
	return s.openMP && slices.ContainsFunc(s.itemsBefore(s.fn.span(n).first), func(it cpp.Item) bool { return it.Pragma() == "omp" })
}

// A team is an OpenMP construct, whose threads may share the variables from before it.
type team struct {
	first   int      // the sequence number of its first token
	private []string // names that they do not share
}

// entering returns the team inside a pragma's statement. The receiver may be nil.
func (t *team) entering(it cpp.Item, first int) *team {
	if it.Pragma() != "omp" {
		return t
	}
	inner := &team{first: first}
	for _, c := range clauses(it) {
		if c.name == "private" || c.name == "firstprivate" || c.name == "reduction" {
			inner.private = append(inner.private, c.operands...)
		}
	}
	return inner
}

// A parallelFor is a #pragma omp parallel for that only says how to share out a loop.
type parallelFor struct {
	cpp.Item
	start   int // its offset, or that of an #if around it alone
	private []string
}

// parallelFor returns the one that the items before a loop consist of, or nil.
func (u *unit) parallelFor(before []cpp.Item) *parallelFor {
	before = slices.DeleteFunc(slices.Clone(before), func(it cpp.Item) bool { return it.Pragma() == "scop" || isPlan(it) })
	if n := len(before); n > 3 && before[n-3].OpensConditional() && before[n-1].Directive() == "endif" {
		return u.readParallelFor(before[:n-3], before[n-2], before[n-3].Offset)
	} else if n > 1 {
		return u.readParallelFor(before[:n-1], before[n-1], before[n-1].Offset)
	}
	return nil
}

func (u *unit) readParallelFor(earlier []cpp.Item, it cpp.Item, start int) *parallelFor {
	all := clauses(it)
	if it.Pragma() != "omp" || len(all) < 2 || all[0].name != "parallel" || all[1].name != "for" || slices.ContainsFunc(earlier, appliesToStatement) {
		return nil
	}
	p := &parallelFor{Item: it, start: start}
	for _, c := range all[2:] {
		hasEffects := slices.ContainsFunc(c.operands, func(word string) bool { return word != "," && !cpp.IsIdentifier(word) && !cpp.IsNumber(word) })
		switch {
		case hasEffects || u.history.MayReplace(c.name):
			return nil
		case c.name == "private" && !slices.ContainsFunc(c.operands, u.history.MayReplace):
			p.private = append(p.private, c.operands...)
		case c.name == "default" && (slices.Contains(c.operands, "shared") || slices.Contains(c.operands, "none")):
		case c.name != "shared" && c.name != "collapse" && c.name != "schedule":
			return nil
		}
	}
	return p
}

// checkSharing refuses a region whose variables mean something else under OpenMP than in order.
// A private copy leaves the original as it was, and a kernel may store a scalar where the source
// does so only under a condition, which another thread would notice.
func (t *translator) checkSharing(body []loops.Stmt) {
	stores := loops.CountStores(body)
	for _, v := range t.outside {
		name := v.path.root.NameTok()
		assigned := v.Rank == 0 && stores[v.Var] > 0
		switch {
		case !v.LiveOut:
		case t.parallel != nil && (assigned || slices.Contains(t.parallel.private, name.SrcStr())):
			refuse(v.Pos, "declare it inside the loop", "%s is private to a thread or assigned by several, and may be read after the loop", v.path.text)
		case t.team != nil && assigned && !v.Shared && name.Seq() < t.team.first && !slices.Contains(t.team.private, name.SrcStr()):
			refuse(v.Pos, "declare it inside the OpenMP construct", "%s is assigned, and other threads may share it", v.path.text)
		}
	}
}
