package explanation

import (
	"slices"
	"strings"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A survey holds what is known of one source loop while the others are looked at.
type survey struct {
	Loop
	nest  schedule.Nest
	outer *survey
	// ties are the dependences inside one execution of the loop, less those that private
	// copies of temporaries would remove, by where they start.
	ties map[*schedule.Leaf][]deps.Dependence
}

// loops judges each loop of the source, in textual order.
func (x *explainer) loops(statements []Statement) []Loop {
	surveys := x.surveyInside(x.source.Root(), nil)
	for _, s := range surveys {
		s.findBand()
		s.countLocalities(statements)
	}
	return mapped(surveys, func(s *survey) Loop { return s.Loop })
}

func (x *explainer) surveyInside(body schedule.Nest, outer *survey) []*survey {
	var surveys []*survey
	for _, nest := range body.Children() {
		if nest.Loop() != nil {
			s := x.survey(nest)
			s.outer = outer
			surveys = append(append(surveys, s), x.surveyInside(nest.Body(), s)...)
		}
	}
	return surveys
}

func (x *explainer) survey(nest schedule.Nest) *survey {
	first := nest.Leaves[0]
	s := &survey{nest: nest, ties: map[*schedule.Leaf][]deps.Dependence{}, Loop: Loop{Name: (&plan.Editor{Tree: x.source}).Name(first, nest.Loop().Name).String(),
		Pos: Pos(first.Loops[nest.Depth].Pos), Depth: nest.Depth, Statements: mapped(nest.Leaves, func(leaf *schedule.Leaf) string { return leaf.Name })}}
	private := map[*model.Array]int{}
	for _, d := range x.analysis.Within(x.source, nest) {
		array := d.First.Array
		if _, known := private[array]; !known {
			private[array] = x.privateDepth(array, nest)
		}
		isPrivate := private[array] > nest.Depth
		if d.IsCarriedBy(nest.Depth) {
			s.noteCarried(d, isPrivate)
		}
		if isPrivate {
			d.Pairs = d.Inside(min(private[array], schedule.Shared(d.From, d.To)))
		}
		if !isPrivate || !d.Pairs.IsEmpty() {
			s.ties[d.From] = append(s.ties[d.From], d)
		}
	}
	s.Parallel = len(s.Reductions)+len(s.binding) == 0
	if len(s.binding) > 0 {
		s.Reductions, s.Private = nil, nil
	}
	return s
}

func (s *survey) noteCarried(d deps.Dependence, isPrivate bool) {
	if isPrivate {
		s.Private = including(s.Private, d.First.Array.Name)
	} else if fold, folds := reduction(d); folds {
		s.Reductions = including(s.Reductions, fold)
	} else {
		s.binding = including(s.binding, d.First.Array.Name)
	}
}

// privateDepth returns the number of outer loops whose iterations could each have their own
// copy of an array, as far as the nest is concerned: no value of it flows between them.
func (x *explainer) privateDepth(array *model.Array, nest schedule.Nest) (depth int) {
	var readers []deps.Read
	tooHard := presburger.Try(func() error {
		for _, leaf := range nest.Leaves {
			if leaf.Write.Array != array {
				continue
			}
			web := x.analysis.WebOf(leaf.Source)
			if web.LiveIn || web.Private <= nest.Depth {
				depth = 0
				return nil
			}
			if readers = append(readers, web.Readers...); depth == 0 || web.Private < depth {
				depth = web.Private
			}
		}
		return nil
	})
	for _, leaf := range nest.Leaves {
		for number, read := range leaf.Reads {
			if tooHard != nil || read.Array == array && !slices.Contains(readers, deps.Read{Statement: leaf.Source, Number: number}) {
				return 0
			}
		}
	}
	return depth
}

// reduction reports whether both ends of a dependence fold a value into the cell in the same way.
func reduction(d deps.Dependence) (Reduction, bool) {
	foldOf := func(s model.Statement) deps.Reduction {
		s.Reassociates = true
		return deps.ReductionOf(&s)
	}
	fold := foldOf(*d.From.Source)
	operation := [...]string{deps.Sum: "sum", deps.Minimum: "minimum", deps.Maximum: "maximum", deps.BitAnd: "and", deps.BitOr: "or", deps.BitXor: "xor"}[fold]
	return Reduction{d.First.Array.Name, operation, d.First.Array.Var.Type.IsFloat()},
		fold != deps.NotReduction && fold == foldOf(*d.To.Source) && d.Kind&deps.Output != 0
}

// findBand looks for the most loops, ending with this one, that may be tiled together. They
// may if no dependence runs backwards in any of them (Wolf and Lam, "A loop transformation
// theory and an algorithm to maximize parallelism", 1991), and if the statements of this
// loop can be distributed from the others in the outermost.
func (s *survey) findBand() {
	band := []*survey{s}
	for top := s.outer; top != nil && s.permutesUpTo(top); top = top.outer {
		band = slices.Insert(band, 0, top)
	}
	for _, member := range band {
		if len(band) > max(len(member.Band), 1) {
			member.Tilable, member.Band = true, mapped(band, func(s *survey) string { return s.nest.Loop().Name })
		}
	}
}

func (s *survey) permutesUpTo(top *survey) bool {
	inside := func(leaf *schedule.Leaf) bool { return slices.Contains(s.nest.Leaves, leaf) }
	reached := slices.Clone(s.nest.Leaves)
	for i := 0; i < len(reached); i++ {
		for _, d := range top.ties[reached[i]] {
			switch {
			case !inside(d.To):
				reached = including(reached, d.To)
			case !inside(d.From) || runsBackwards(d, top.Depth, s.Depth):
				return false
			}
		}
	}
	return true
}

func runsBackwards(d deps.Dependence, outer, inner int) bool {
	for depth := outer; depth <= inner; depth++ {
		if !d.Pairs.Implies(presburger.Constraint{Expr: d.DistanceAt(depth)}) {
			return true
		}
	}
	return false
}

func (s *survey) countLocalities(statements []Statement) {
	counts := map[Locality]*int{Temporal: &s.Temporal, Spatial: &s.Spatial, Distant: &s.Distant}
	seen := map[string]bool{}
	for _, statement := range statements {
		for _, a := range statement.Accesses {
			if slices.Contains(s.Statements, statement.Name) && a.Text != a.Array && !seen[a.Text] {
				seen[a.Text] = true
				*counts[a.Strides[s.Depth].Locality]++
			}
		}
	}
}

// Parallelism says in words whether the iterations of the loop may run at once.
func (l Loop) Parallelism() string {
	text := "no"
	if l.Parallel {
		text = "yes"
	} else if len(l.Reductions) > 0 {
		text = "reduction (" + some(mapped(l.Reductions, func(r Reduction) string { return r.Operation + " in " + r.Array })) + ")"
	}
	if len(l.Private) > 0 {
		text += ", with private " + some(l.Private)
	}
	return text
}

// Tiling says in words whether the loop may be tiled with others.
func (l Loop) Tiling() string {
	if l.Tilable {
		return "yes " + vector(l.Band)
	}
	return "no"
}

// Localities says in words how the accesses move from one iteration to the next.
func (l Loop) Localities() string {
	var parts []string
	for i, count := range []int{l.Temporal, l.Spatial, l.Distant} {
		if count > 0 {
			parts = append(parts, itoa(int64(count))+[...]string{" same cell", " along a row", " far apart"}[i])
		}
	}
	return strings.Join(parts, ", ")
}
