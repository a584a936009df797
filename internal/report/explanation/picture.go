package explanation

import (
	"slices"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
	"polyloop/presburger"
)

// A Picture is a region at sizes that can be drawn. Its lists of numbers keep the page small.
type Picture struct {
	Sizes  []Size `json:"sizes"`
	Corner int64  `json:"corner"` // as in a Trace
	// Shrunk is set if tiles and blocks are drawn smaller than the plan makes them.
	Shrunk bool `json:"shrunk"`

	Points []Point `json:"points"`
	// Cells holds for each cell the number of its array in the model, and then its subscripts.
	Cells  [][]int64 `json:"cells"`
	Arrows []Arrow   `json:"arrows"`
	Stages []Stage   `json:"stages"` // the source, and the order after each step
}

// A Point is an instance of a source statement.
type Point struct {
	Statement int     `json:"statement"`
	Counters  []int64 `json:"counters"`
	Cells     []int   `json:"cells"` // the write, and then the reads
}

// An Arrow is a direct dependence: the point that comes first, the other, a deps.Kind and the array.
type Arrow [4]int

// A Stage is one order of the points. One that is not drawn has only its Step; the last always is.
type Stage struct {
	Step   string `json:"step"` // as it is drawn
	Leaves []Leaf `json:"leaves"`
	// Runs holds, in order, the number of each point, that of its leaf, and its iteration of each loop.
	Runs [][]int64 `json:"runs"`
	// Renamed lists the arrays that have been expanded, which lifts all but their flow dependences.
	Renamed []int `json:"renamed"`
}

// A Leaf is a statement of a schedule. Those that only copy have no runs.
type Leaf struct {
	Name  string `json:"name"`
	Loops []Axis `json:"loops"`
}

// An Axis is a loop around a leaf. Leaves in the same loop see the same ID.
type Axis struct {
	Level
	ID   int  `json:"id"`
	Tile bool `json:"tile"` // it counts tiles, or diagonals of tiles
	Wave bool `json:"wave"`
	// Along names the source counters that the loop moves.
	Along []string `json:"along"`
	Line  *Line    `json:"line,omitempty"`
}

// A Line is the affine function that a loop follows, one step or one tile at a time.
type Line struct {
	Text string `json:"text"`
	// Coefficients has one number for each of the statement's counters, and then the constant.
	Coefficients []int64 `json:"coefficients"`
}

// A long plan is drawn only after every few steps, or the page would grow with the square of the region.
const (
	maxStages = 24
	maxRuns   = 12 * maxInstances // in all stages
	// The regions of a large file share this many stages, but each has its last.
	maxStagesOfFile = 10 * maxStages
)

func (x *explainer) draw(given point, regions int) error {
	lengths := []int64{12, 8, 6, 5, 4, 3, 2}
	if slices.ContainsFunc(x.model.Params, x.countsRepeats) { // skewed tiles need room to run side by side
		lengths = slices.Insert(lengths, 0, 16)
	}
	s, err := x.sample(request{given: given, wide: x.tiledSizes()}, lengths...)
	if err != nil {
		return err
	}
	p := &Picture{Sizes: s.origins, Corner: s.corner, Stages: []Stage{s.stage("", x.source, roles{})}}
	p.plot(x.model, s)
	if x.fast != nil {
		steps, r := x.drawablePlan(), roles{}
		p.Shrunk = steps.String() != x.fast.Plan.String()
		stride := 1 + (len(steps)-1)/min(maxStages, maxRuns/max(len(p.Points), 1), max(maxStagesOfFile/regions, 1))
		_, err = x.replay(steps, func(step plan.Step, tree *schedule.Tree) {
			r.update(step, tree)
			stage := Stage{Step: step.String()}
			if (len(steps)-len(p.Stages))%stride == 0 {
				stage = s.stage(stage.Step, tree, r)
			}
			p.Stages = append(p.Stages, stage)
		})
	}
	if err == nil {
		x.Picture = p
	}
	return err
}

// roles remembers the kind of step that made each loop, by name, since distribution copies loops.
type roles map[string]plan.Step

func (r roles) update(step plan.Step, tree *schedule.Tree) {
	for _, leaf := range tree.Leaves {
		for _, level := range leaf.Path {
			if _, known := r[level.Loop.Name]; !known && !slices.Contains(leaf.Counters(), level.Loop.Name) {
				r[level.Loop.Name] = step
			}
		}
	}
}

func (s *sample) stage(step string, tree *schedule.Tree, r roles) Stage {
	stage := Stage{Step: step, Runs: [][]int64{}, Renamed: []int{}}
	var loops []*schedule.Loop
	for _, leaf := range tree.Leaves {
		stage.Leaves = append(stage.Leaves, Leaf{leaf.Name, mapped(leaf.Path, func(level schedule.Level) Axis {
			loops = including(loops, level.Loop)
			_, tile := r[level.Loop.Name].(plan.Tile)
			_, placed := r[level.Loop.Name].(plan.Schedule)
			_, wave := r[level.Loop.Name].(plan.Wavefront)
			return Axis{levelOf(level), slices.Index(loops, level.Loop), tile || (wave || placed) && !level.At.IsAffine(), wave, leaf.CountersIn(level.At), s.line(leaf, level.At)}
		})})
		if leaf.Role == schedule.Compute && leaf.Write.Array != leaf.Source.Write.Array {
			stage.Renamed = including(stage.Renamed, slices.Index(tree.Region.Arrays, leaf.Source.Write.Array))
		}
	}
	for _, run := range s.runs(tree) {
		if tree.Leaves[run.leaf].Role == schedule.Compute {
			stage.Runs = append(stage.Runs, append([]int64{int64(run.instance), int64(run.leaf)}, run.time...))
		}
	}
	return stage
}

// line returns e for the iteration e or floor(e/size), and nil for any other.
func (s *sample) line(leaf *schedule.Leaf, at presburger.Expr) *Line {
	if terms := at.Terms(); !at.IsAffine() && terms[len(terms)-1].Coefficient == 1 {
		last := terms[len(terms)-1]
		at = at.Sub(last.Atom()).Scale(last.Div.Denominator).Add(last.Div.Numerator)
	}
	if !at.IsAffine() {
		return nil
	}
	return &Line{at.String(), append(mapped(leaf.Counters(), at.Coefficient), at.Eval(s.sizes))}
}

// plot lists the points, the cells that they touch, and the arrows between them.
func (p *Picture) plot(region *model.Region, s *sample) {
	numbers := map[string]int{}
	p.Cells = [][]int64{}
	p.Points = mapped(s.instances, func(in instance) Point {
		return Point{slices.Index(region.Statements, in.source), in.counters(), mapped(in.source.Accesses(), func(a model.Access) int {
			cell := append([]int64{int64(slices.Index(region.Arrays, a.Array))}, in.subscripts(a)...)
			key := vector(mapped(cell, itoa))
			if _, known := numbers[key]; !known {
				numbers[key], p.Cells = len(p.Cells), append(p.Cells, cell)
			}
			return numbers[key]
		})}
	})
	p.connect()
}

// connect walks the source's order, remembering each cell's last writer and its readers since.
func (p *Picture) connect() {
	writers, readers := map[int]int{}, map[int][]int{}
	p.Arrows = []Arrow{}
	for _, run := range p.Stages[0].Runs {
		to := int(run[0])
		arrow := func(from int, kind deps.Kind, cell int) {
			p.Arrows = append(p.Arrows, Arrow{from, to, int(kind), int(p.Cells[cell][0])})
		}
		written := p.Points[to].Cells[0]
		for _, reader := range readers[written] {
			arrow(reader, deps.Anti, written)
		}
		if writer, found := writers[written]; found {
			arrow(writer, deps.Output, written)
		}
		for _, cell := range including(nil, p.Points[to].Cells[1:]...) {
			if writer, found := writers[cell]; found {
				arrow(writer, deps.Flow, cell)
			}
			readers[cell] = append(readers[cell], to)
		}
		writers[written], readers[written] = to, nil
	}
}
