package explanation_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/report/explanation"
	"polyloop/presburger"
)

// TestAgainstExecution compares all that is said of random nests with what happens when they run.
func TestAgainstExecution(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(40) {
		p := newProgram(seed)
		sizes := map[bool]map[string]int64{true: {"n": size}}[p.symbolic]
		r := explain(t, p.String(), "", explanation.Options{Sizes: sizes, Trace: true, Picture: true})
		if r.Model == nil || len(r.Model.Statements) != len(p.statements) {
			t.Fatalf("seed %d: %+v\n%v", seed, r.Refusal, p)
		}
		events := execute(p.body, nil)
		c := comparison{t, p, r, events, conflicts(events), seen}
		c.domains()
		c.strides()
		c.trace()
		c.dependences()
		c.parallelism()
		c.bands()
		c.picture()
		if t.Failed() {
			t.Fatalf("seed %d, plan %s:\n%v", seed, r.Plan, p)
		}
	}
	for _, what := range []string{"parallel", "serial", "tilable", "reordered", "distance"} {
		if seen[what] < 5 {
			t.Errorf("only %d cases of %q", seen[what], what)
		}
	}
}

type comparison struct {
	*testing.T
	program   *program
	region    *explanation.Region
	events    []event
	conflicts []conflict
	seen      map[string]int
}

func pointOf(names []string, values []int64) map[string]int64 {
	point := map[string]int64{"n": size, "1": 1}
	for i, name := range names {
		point[name] = values[i]
	}
	return point
}

func parse[T any](t *testing.T, parser func(string) (T, error), text string) T {
	t.Helper()
	value, err := parser(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func (c comparison) domains() {
	for number, s := range c.region.Model.Statements {
		for box := range 6 * 6 * 6 {
			e := event{assignment: c.program.statements[number], counters: []int64{int64(box%6 - 1), int64(box/6%6 - 1), int64(box/36 - 1)}[:len(s.Counters)]}
			runs := slices.ContainsFunc(c.events, func(other event) bool {
				return other.assignment == e.assignment && slices.Equal(other.counters, e.counters)
			})
			if slices.ContainsFunc(s.Matrices, func(m explanation.Matrix) bool { return c.admits(m, pointOf(s.Counters, e.counters)) }) != runs {
				c.Errorf("the matrices %v are wrong about %v", s.Matrices, e)
				return
			}
		}
	}
}

func (c comparison) admits(m explanation.Matrix, point map[string]int64) bool {
	for _, d := range m.Divisions {
		point[d.Name] = parse(c.T, presburger.ParseExpr, d.Value).Eval(point)
	}
	return !slices.ContainsFunc(m.Rows, func(row []int64) bool {
		var sum int64
		for column, name := range m.Columns {
			sum += row[column] * point[name]
		}
		return sum < 0
	})
}

// strides checks the write's stride in the innermost loop, between executions that follow each other there.
func (c comparison) strides() {
	for i, e := range c.events {
		last := len(e.counters) - 1
		next := slices.IndexFunc(c.events[i+1:], func(f event) bool {
			return f.assignment == e.assignment && slices.Equal(f.counters[:last], e.counters[:last])
		})
		if next < 0 {
			continue
		}
		got := c.region.Model.Statements[slices.Index(c.program.statements, e.assignment)].Accesses[0].Strides[last].Elements
		if want := e.accesses[0].offset(c.events[i+1+next].counters) - e.accesses[0].offset(e.counters); got != fmt.Sprint(want) {
			c.Errorf("the stride after %v is %d, not %s", e, want, got)
		}
	}
}

func (c comparison) trace() {
	trace := c.region.Trace
	if len(trace.Before) != len(c.events) {
		c.Fatalf("%d instances, want %d:\n%v", len(trace.Before), len(c.events), c.program)
	}
	for i, in := range trace.Before {
		cells := []string{address(in.Write)}
		for _, read := range in.Reads {
			cells = append(cells, address(read))
		}
		if e := c.events[i]; fmt.Sprint(in.Statement, in.Counters) != e.String() || cells[0] != e.cells[0] || !maps.Equal(setOf(cells[1:]), setOf(e.cells[1:])) {
			c.Errorf("instance %d is %v, want %v %v", i, in, e, e.cells)
		}
	}
	if trace.After != nil {
		expectSameValues(c.T, trace)
		expectScheduled(c.T, c.region.After, trace.After)
		if !slices.EqualFunc(trace.Before, trace.After, func(a, b explanation.Instance) bool { return slices.Equal(a.Counters, b.Counters) }) {
			c.seen["reordered"]++
		}
	}
	expectScheduled(c.T, c.region.Before, trace.Before)
}

func setOf(items []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}

func address(cell explanation.Cell) string {
	if cell.Offset == nil {
		return fmt.Sprint(cell.Array, cell.Subscripts)
	}
	return fmt.Sprint(cell.Array, "@", *cell.Offset)
}

// expectSameValues runs both lists on hashes, and compares what they leave in the user's arrays.
func expectSameValues(t *testing.T, trace *explanation.Trace) {
	t.Helper()
	run := func(instances []explanation.Instance) map[string]string {
		memory, arrays := map[string][]string{}, map[string]string{}
		for _, in := range instances {
			var inputs []string
			for _, read := range in.Reads {
				if _, written := memory[address(read)]; !written {
					memory[address(read)] = []string{address(read)}
				}
				inputs = append(inputs, memory[address(read)]...)
			}
			// The statements that a plan adds hand their inputs on.
			if strings.HasPrefix(in.Statement, "S") && !strings.HasSuffix(in.Statement, "out") && !strings.Contains(in.Statement, "_") {
				inputs = []string{fmt.Sprintf("%x", sha256.Sum224(fmt.Append(nil, in.Counters, setOf(inputs))))}
			}
			if memory[address(in.Write)] = inputs; in.Write.Offset != nil {
				arrays[address(in.Write)] = fmt.Sprint(inputs)
			}
		}
		return arrays
	}
	if !maps.Equal(run(trace.Before), run(trace.After)) {
		t.Error("the instances after the plan compute other values")
	}
}

// expectScheduled checks that the printed maps give the listed instances rising times.
func expectScheduled(t *testing.T, s *explanation.Schedule, instances []explanation.Instance) {
	t.Helper()
	maps := map[string]presburger.Map{}
	for _, statement := range s.Statements {
		maps[statement.Name] = parse(t, presburger.ParseMap, statement.Map)
	}
	var previous []int64
	for _, in := range instances {
		from, to := maps[in.Statement].Tuples()
		formula := maps[in.Statement].Formula().And(presburger.EQ(presburger.Var("n"), presburger.Const(size)))
		for d, name := range from.Dims {
			formula = formula.And(presburger.EQ(presburger.Var(name), presburger.Const(in.Counters[d])))
		}
		point, _ := formula.Sample()
		var time []int64
		for _, name := range to.Dims {
			time = append(time, point[name])
		}
		if slices.Compare(previous, time) >= 0 {
			t.Fatalf("%v runs at %v, but is listed after %v", in, time, previous)
		}
		previous = time
	}
}

func holds(disjuncts [][]presburger.Constraint, point map[string]int64) bool {
	return slices.ContainsFunc(disjuncts, func(all []presburger.Constraint) bool {
		return !slices.ContainsFunc(all, func(c presburger.Constraint) bool {
			return c.Expr.Eval(point) < 0 || c.Equality && c.Expr.Eval(point) > 0
		})
	})
}

func (c comparison) dependences() {
	var want, got []string
	for _, conflict := range c.conflicts {
		if conflict.direct {
			want = append(want, fmt.Sprint(conflict.kind, conflict.array, conflict.from, conflict.to))
		}
	}
	for _, d := range c.region.Model.Dependences {
		relation := parse(c.T, presburger.ParseMap, d.Map)
		pairs := relation.Formula().Disjuncts()
		first, second := relation.Tuples()
		var distances [][]int64
		for _, from := range c.events {
			for _, to := range c.events {
				if from.name != d.From.Statement || to.name != d.To.Statement {
					continue
				}
				if holds(pairs, pointOf(slices.Concat(first.Dims, second.Dims), slices.Concat(from.counters, to.counters))) {
					distances = append(distances, distance(from, to))
					for _, kind := range d.Kinds {
						got = append(got, fmt.Sprint(kind, d.Array, from, to))
					}
				}
			}
		}
		c.distances(d, distances)
	}
	if !maps.Equal(setOf(got), setOf(want)) {
		c.Errorf("the dependences are %v, want %v", got, want)
	}
}

func (c comparison) distances(d explanation.Dependence, distances [][]int64) {
	for depth, r := range d.Ranges {
		least, greatest := int64(size), int64(-size)
		for _, distance := range distances {
			least, greatest = min(least, distance[depth]), max(greatest, distance[depth])
		}
		if r.Min != nil && *r.Min > least || r.Max != nil && *r.Max < greatest || !c.program.symbolic && (*r.Min != least || *r.Max != greatest) {
			c.Errorf("%s has the distances %v, not %s", d.Map, distances, d.Distance)
		}
		c.seen["distance"]++
	}
}

func (c comparison) parallelism() {
	for number, l := range c.program.loops {
		got, carries := c.region.Model.Loops[number], false
		for _, conflict := range c.conflicts {
			if conflict.carrier() != l.depth || len(conflict.distance) <= l.depth || conflict.from.loops[l.depth] != l {
				continue
			}
			carries = true
			if got.Parallel && (!slices.Contains(got.Private, conflict.array) || conflict.kind == "flow" && conflict.direct) {
				c.Errorf("%s is said to be parallel, but carries %v", got.Name, conflict)
			}
		}
		if free := got.Parallel && got.Private == nil; !carries && !free && !c.program.symbolic {
			c.Errorf("%s carries nothing, but is %q", got.Name, got.Parallelism())
		}
		c.seen[map[bool]string{true: "parallel", false: "serial"}[got.Parallel]]++
	}
}

// bands checks, in perfect nests without temporaries, that two loops are tilable just if nothing runs backwards in them.
func (c comparison) bands() {
	loops := c.region.Model.Loops
	if slices.ContainsFunc(c.program.statements, func(s *assignment) bool { return len(s.loops) != len(loops) }) {
		return
	}
	permutable := func(outer int) bool {
		return outer >= 0 && outer+1 < len(loops) && !slices.ContainsFunc(c.conflicts, func(c conflict) bool { return c.carrier() >= outer && c.distance[outer+1] < 0 })
	}
	flowsBackwards := func(l explanation.Loop) bool {
		outer := int(l.Band[0][0] - 'i')
		return slices.ContainsFunc(c.conflicts, func(c conflict) bool {
			return c.kind == "flow" && c.direct && c.carrier() >= outer && slices.Min(c.distance[outer:outer+len(l.Band)]) < 0
		})
	}
	hasTemporaries := slices.ContainsFunc(c.region.Model.Arrays, func(a explanation.Array) bool {
		return slices.ContainsFunc(c.conflicts, func(c conflict) bool { return c.array == a.Name && c.kind == "output" })
	})
	for depth, l := range loops {
		want := permutable(depth-1) || permutable(depth)
		if l.Tilable && (flowsBackwards(l) || !want && !hasTemporaries) || want && !l.Tilable && !c.program.symbolic {
			c.Errorf("%s has the tiling %q", l.Name, l.Tiling())
		}
		if l.Tilable {
			c.seen["tilable"]++
		}
	}
}

func (c comparison) picture() {
	p := c.region.Picture
	var want, got []string
	for _, conflict := range c.conflicts {
		if conflict.direct && (conflict.kind != "anti" || conflict.from.cells[0] != conflict.to.cells[0]) {
			want = append(want, fmt.Sprint(conflict.kind, conflict.from, conflict.to))
		}
	}
	name := func(point int) string {
		return fmt.Sprintf("S%d%v", p.Points[point].Statement, p.Points[point].Counters)
	}
	for _, arrow := range p.Arrows {
		got = append(got, []string{1: "flow", 2: "anti", 4: "output"}[arrow[2]]+name(arrow[0])+" "+name(arrow[1]))
	}
	if !maps.Equal(setOf(got), setOf(want)) {
		c.Errorf("the arrows are %v, want %v", got, want)
	}
	expectForwardFlows(c.T, p)
}

// expectForwardFlows checks that each drawn stage runs every point once, and the last one each write before its reads.
func expectForwardFlows(t *testing.T, p *explanation.Picture) {
	t.Helper()
	position := map[int]int{}
	for n, stage := range p.Stages {
		if stage.Runs == nil && n < len(p.Stages)-1 {
			continue
		}
		clear(position)
		for i, run := range stage.Runs {
			position[int(run[0])] = i
		}
		if len(position) != len(p.Points) || len(stage.Runs) != len(p.Points) {
			t.Errorf("after %q, %d runs cover %d of %d points", stage.Step, len(stage.Runs), len(position), len(p.Points))
		}
	}
	for _, arrow := range p.Arrows {
		if arrow[2] == 1 && position[arrow[0]] > position[arrow[1]] {
			t.Fatalf("the flow %v runs backwards", arrow)
		}
	}
}
