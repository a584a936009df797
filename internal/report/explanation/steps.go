package explanation

import (
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// replay applies a plan to the source's order, and shows visit the tree after each step.
func (x *explainer) replay(steps plan.Plan, visit func(plan.Step, *schedule.Tree)) (*plan.Editor, error) {
	editor := &plan.Editor{Tree: schedule.New(x.model), Analysis: x.analysis}
	for _, step := range steps {
		if err := editor.Apply(step); err != nil {
			return nil, err
		}
		visit(step, editor.Tree)
	}
	return editor, nil
}

func (x *explainer) describePlan() error {
	x.Plan, x.Changes = x.fast.Plan.String(), changes(x.fast.Plan)
	if gain := x.localityGain(); gain != "" {
		x.Changes = append(x.Changes, gain)
	}
	x.noteIfTooSmall()
	o := outliner{}
	_, err := x.replay(x.fast.Plan, func(step plan.Step, tree *schedule.Tree) {
		w := wordsFor(step)
		x.Steps = append(x.Steps, Step{step.String(), w.sentence(w.object), o.outline(tree)})
	})
	return err
}

// A wording describes a step: the frame says what steps of its kind do and why, around a
// %s for the object of this one.
type wording struct{ frame, object string }

func (w wording) sentence(object string) string { return fmt.Sprintf(w.frame, object) }

func wordsFor(step plan.Step) wording {
	switch s := step.(type) {
	case plan.Interchange:
		return wording{"Interchanges %s.", strings.Join(s.Loops.Names, " with ")}
	case plan.Permute:
		return wording{"Puts loops in the order %s.", vector(s.Loops.Names)}
	case plan.Reverse:
		return wording{"Runs %s backwards.", s.Loop.Names[0]}
	case plan.Skew:
		return wording{"Skews %s, which slants the space and the dependences in it.", s.Loops.Names[0] + " by " + presburger.Var(s.Loops.Names[1]).Scale(s.Factor).String()}
	case plan.Shift:
		return wording{"Shifts %s.", fmt.Sprintf("%v by %d", s.Loop, s.By)}
	case plan.Scale:
		return wording{"Scales %s, which leaves gaps between the iterations.", fmt.Sprintf("%v by %d", s.Loop, s.Factor)}
	case plan.Unimodular:
		return wording{"Multiplies the iterations by %s.", strings.ReplaceAll(fmt.Sprint(s.Matrix), " ", ", ")}
	case plan.Schedule:
		return scheduleWords(s)
	case plan.Distribute:
		return wording{"Distributes %s, so that each part of the body can have its own order.", s.Loop.Names[0]}
	case plan.Fuse:
		return wording{"Fuses %s, so that data is used again while it is near.", fmt.Sprintf("%v with %v", s.First, s.Second)}
	case plan.Split:
		return wording{"Splits %s, so that the parts can be ordered separately.", s.Statement}
	case plan.Tile:
		return wording{"Tiles %s, so that data is used again while it is in the cache.", pair(s.Loops) + " by " + strings.Join(mapped(s.Sizes, itoa), " x ")}
	case plan.Parallel:
		return wording{"Runs %s on threads, since no iteration has to wait for another.", pair(s.Loops)}
	case plan.Wavefront:
		return wording{"Runs %s as a wavefront: the iterations on each diagonal are independent, so threads share them.", pair(s.Loops)}
	case plan.Unroll:
		return wording{"Unrolls %s, to spend less on the loop itself.", by(s.Loop, s.Count)}
	case plan.Jam:
		return wording{"Unrolls and jams %s, so that the copies share loads and overlap in time.", by(s.Loop, s.Count)}
	case plan.Accumulators:
		return wording{"Unrolls %s with a partial result for each copy, so that none waits for another.", by(s.Loop, s.Count)}
	case plan.Vectorise:
		return wording{"Vectorises %s: one instruction works on several iterations.", by(s.Loop, s.Count)}
	case plan.Prefetch:
		return wording{"Prefetches along %s, so that memory is read while the processor computes.", s.Loop.String()}
	case plan.Expand:
		return wording{"Expands %s: with storage of their own, iterations need not wait for each other.", s.Array + " along " + s.Loop.Names[0]}
	case plan.Contract:
		return wording{"Contracts %s, to save memory.", s.Array + " to one iteration of " + s.Loop}
	case plan.Hoist:
		return wording{"Hoists calls and divisions out of %s, where they do not change.", s.Counter}
	case plan.Pack:
		return wording{"Packs %s: a copy in the order of use is quicker to read.", s.Operand.String()}
	}
	return wording{"Applies %s.", step.String()}
}

func scheduleWords(s plan.Schedule) wording {
	if cutsDiamonds(s) {
		return wording{"Cuts diamond tiles %s along both edges of the cone of dependences, so that a whole row of them can start at once.", vector(s.Names)}
	}
	for _, p := range s.Placements {
		for _, at := range p.At {
			if len(at.Terms()) > 1 || at.Constant() != 0 {
				return wording{"Skews and shifts %s, so that no dependence runs backwards in the new loops.", pair(plan.Loops{Names: s.Names})}
			}
		}
	}
	return wording{"Reschedules in %s, with each statement placed by its own counters.", pair(plan.Loops{Names: s.Names})}
}

// cutsDiamonds reports whether a schedule has two rows of tiles that lean opposite ways, such as
// floor((t - i)/32) and floor((t + i)/32).
func cutsDiamonds(s plan.Schedule) bool {
	return slices.ContainsFunc(s.Placements, func(p plan.Placement) bool {
		rises, falls := map[string]bool{}, map[string]bool{}
		for _, at := range p.At {
			if div := tilesOf(at); div != nil {
				for _, t := range div.Numerator.Terms() {
					rises[t.Name], falls[t.Name] = rises[t.Name] || t.Coefficient > 0, falls[t.Name] || t.Coefficient < 0
					if rises[t.Name] && falls[t.Name] {
						return true
					}
				}
			}
		}
		return false
	})
}

func pair(l plan.Loops) string {
	if len(l.Names) == 1 {
		return l.Names[0]
	}
	return vector(l.Names)
}

func by(l plan.Loops, count int64) string { return l.Names[0] + " by " + itoa(count) }

// changes sums up a plan in one sentence for each kind of step.
func changes(steps plan.Plan) []string {
	var frames []string
	objects := map[string][]string{}
	for _, w := range mapped(steps, wordsFor) {
		frames, objects[w.frame] = including(frames, w.frame), including(objects[w.frame], w.object)
	}
	return mapped(frames, func(frame string) string { return wording{frame: frame}.sentence(some(objects[frame])) })
}

// localityGain names the accesses that the innermost loop took from row to row, and no longer does.
func (x *explainer) localityGain() string {
	var gained []string
	for _, source := range x.source.Leaves {
		parts := mapped(x.fast.Tree.Parts(source.Source, schedule.Compute), (*schedule.Leaf).Place)
		for i, access := range source.Accesses() {
			stillCrosses := func(part *schedule.Placed) bool { return crossesRows(part, part.Accesses()[i]) }
			if placed := source.Place(); stillCrosses(placed) && !slices.ContainsFunc(parts, stillCrosses) {
				gained = including(gained, spelled(access))
			}
		}
	}
	if len(gained) == 0 {
		return ""
	}
	return fmt.Sprintf("The innermost loop used to jump from row to row in %s; now it stays within a row.", some(gained))
}

// crossesRows reports whether an access changes rows in the vector loop, or else in the
// innermost loop that is not unrolled.
func crossesRows(p *schedule.Placed, a model.Access) bool {
	depth := len(p.Leaf.Path) - 1
	for depth > 0 && p.Leaf.Path[depth].Loop.Mark == schedule.Unrolled {
		depth--
	}
	a.Subscripts = a.Subscripts[:max(len(a.Subscripts)-1, 0)]
	return a.Uses(schedule.Dim(depth))
}
