// Package plan is the language of transformations. A plan is a list of steps, each an
// edit of a schedule tree, with a text form that parses back. The planner and users
// write plans, and this package applies them. It does not decide whether the result is
// legal: package legal does, once, at the end.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/deps"
	"polyloop/internal/diag"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A Step is one transformation.
type Step interface {
	fmt.Stringer
	apply(*Editor) error
}

// A Plan is a list of steps, applied in order.
type Plan []Step

func (p Plan) String() string { return join(p, "; ") }

// Auto stands last in a plan, and asks the planner to finish it.
type Auto struct{}

func (Auto) String() string { return "auto" }

func (Auto) apply(*Editor) error { return errors.New("it must be the last step") }

// CutAuto returns the plan without a final Auto, and whether it had one.
func (p Plan) CutAuto() (Plan, bool) {
	if len(p) > 0 && p[len(p)-1] == (Auto{}) {
		return p[: len(p)-1 : len(p)-1], true
	}
	return p, false
}

// Absorb returns the plan followed by a step. A skew or shift is added to one of the same loops,
// if the plan has such among the skews and shifts at its end.
func (p Plan) Absorb(step Step) Plan {
	p = slices.Clone(p)
	for i, earlier := range slices.Backward(p) {
		switch a := earlier.(type) {
		case Skew:
			if b, isSkew := step.(Skew); isSkew && a.Loops.String() == b.Loops.String() {
				return slices.Replace(p, i, i+1, Step(Skew{a.Loops, a.Factor + b.Factor}))
			}
		case Shift:
			if b, isShift := step.(Shift); isShift && a.Loop.String() == b.Loop.String() {
				return slices.Replace(p, i, i+1, Step(Shift{a.Loop, a.By + b.By}))
			}
		default:
			return append(p, step)
		}
	}
	return append(p, step)
}

// An Editor applies steps to a tree and keeps the list of them.
type Editor struct {
	Tree        *schedule.Tree
	Analysis    *deps.Analysis
	VectorBytes int  // of the target, for a vectorise that gives no count
	Applied     Plan // with short forms written out
}

// Apply carries out the steps. After an error the tree must not be used.
func (e *Editor) Apply(steps ...Step) error {
	for _, step := range steps {
		if err := presburger.Try(func() error { return e.apply(step) }); err != nil {
			return diag.At(e.Tree.Region.Source.Pos, "cannot apply %v: %v", step, err)
		}
	}
	return nil
}

// maxDepth bounds the loops around a statement, and with them the work of all later stages.
const maxDepth = 40

func tooDeep() error { return fmt.Errorf("a statement would be inside more than %d loops", maxDepth) }

func (e *Editor) apply(step Step) error {
	if err := step.apply(e); err != nil {
		return err
	}
	if slices.ContainsFunc(e.Tree.Leaves, func(leaf *schedule.Leaf) bool { return len(leaf.Path) > maxDepth }) {
		return tooDeep()
	}
	if _, isShort := step.(shortForm); !isShort {
		e.Applied = append(e.Applied, step)
	}
	return nil
}

// Loops names one or more loops around a statement: "i, j", or "S2.i, j" where the names
// alone would fit several nests.
type Loops struct {
	Statement string // may be empty
	Names     []string
}

// IsZero reports whether no loop is named.
func (l Loops) IsZero() bool { return len(l.Names) == 0 }

func (l Loops) String() string {
	names := strings.Join(l.Names, ", ")
	if l.Statement == "" {
		return names
	}
	return l.Statement + "." + names
}

// Name returns the shortest way to name loops around a leaf.
func (e *Editor) Name(leaf *schedule.Leaf, names ...string) Loops {
	if _, err := e.find(Loops{Names: names}); err != nil {
		return Loops{leaf.Name, names}
	}
	return Loops{Names: names}
}

// A site is where named loops were found: a leaf inside all of them, and the depth of each.
type site struct {
	leaf   *schedule.Leaf
	depths []int
}

func (s site) loop(i int) *schedule.Loop { return s.leaf.Path[s.depths[i]].Loop }

func (e *Editor) leaf(name string) (*schedule.Leaf, error) {
	var names []string
	for _, leaf := range e.Tree.Leaves {
		if leaf.Name == name {
			return leaf, nil
		}
		names = append(names, leaf.Name)
	}
	return nil, fmt.Errorf("there is no statement %s; the statements are %s", name, strings.Join(names, ", "))
}

func (e *Editor) find(l Loops) (site, error) {
	leaves := e.Tree.Leaves
	if l.Statement != "" {
		leaf, err := e.leaf(l.Statement)
		if err != nil {
			return site{}, err
		}
		leaves = []*schedule.Leaf{leaf}
	}
	var found site
	for _, leaf := range leaves {
		here := site{leaf: leaf}
		for _, name := range l.Names {
			here.depths = append(here.depths, leaf.Depth(name))
		}
		switch {
		case slices.Contains(here.depths, -1):
		case found.leaf == nil:
			found = here
		case schedule.Shared(found.leaf, leaf) <= slices.Max(found.depths):
			return site{}, fmt.Errorf("%v is ambiguous: write %v or %v", l, Loops{found.leaf.Name, l.Names}, Loops{leaf.Name, l.Names})
		}
	}
	if found.leaf == nil {
		return site{}, fmt.Errorf("no statement is inside %v; the loops are %s", l, loopNames(leaves))
	}
	for i, depth := range found.depths {
		if found.loop(i).IsPoint() {
			return site{}, fmt.Errorf("%s is already unrolled or vectorised", l.Names[i])
		}
		if slices.Index(found.depths, depth) < i {
			return site{}, fmt.Errorf("%s is named twice", l.Names[i])
		}
	}
	return found, nil
}

// band finds loops that must enclose the same statements, and returns the nest of the outermost.
func (e *Editor) band(l Loops) (schedule.Nest, site, error) {
	at, err := e.find(l)
	if err != nil {
		return schedule.Nest{}, at, err
	}
	nest, inner := e.Tree.Around(at.leaf, slices.Min(at.depths)), slices.Max(at.depths)
	for _, leaf := range nest.Leaves {
		if schedule.Shared(leaf, at.leaf) <= inner {
			return nest, at, fmt.Errorf("%s is inside %s but not inside %s; distribute %[2]s first",
				leaf.Name, nest.Loop().Name, at.leaf.Path[inner].Loop.Name)
		}
	}
	return nest, at, nil
}

func loopNames(leaves []*schedule.Leaf) string {
	var names []string
	for _, leaf := range leaves {
		for _, level := range leaf.Path {
			if !slices.Contains(names, level.Loop.Name) {
				names = append(names, level.Loop.Name)
			}
		}
	}
	return strings.Join(names, ", ")
}

// join prints the items, of any printable type, with a separator between them.
func join[T any](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}

func list[T any](items []T) string { return "[" + join(items, ", ") + "]" }
