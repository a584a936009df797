package deps_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"polyloop/internal/deps"
	"polyloop/internal/model"
	"polyloop/internal/schedule"
	"polyloop/internal/testregion"
	"polyloop/presburger"
)

var programs = flag.Uint64("programs", 25, "the number of random programs")

// size is the value of n at which the programs run.
const size = 3

// randomBody writes loops and statements that overwrite much of one array, so that many cover each other.
func randomBody(random *rand.Rand, counters []string) (text string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	cell := func() string {
		if len(counters) == 0 || random.IntN(5) == 0 {
			return pick("x[1]", "x[1]", "x[2]")
		}
		return "x[" + pick(counters[len(counters)-1], pick(counters...)) + pick("", "", "", " + 1") + "]"
	}
	for range 2 + random.IntN(2) {
		if len(counters) < 2 && random.IntN(3) >= len(counters) {
			counter := []string{"i", "j"}[len(counters)]
			header := pick("for %s in 0..n", "for %s in 0..n", "for %s in 1..n", "for (int %s = n - 1; %[1]s >= 0; %[1]s--)")
			text += fmt.Sprintf(header, counter) + " { " + randomBody(random, append(counters, counter)) + "} "
		} else {
			text += pick(cell(), cell(), "g") + " = 2 * " + pick(cell(), cell(), "y[0]") + "; "
		}
	}
	return text
}

// An instance is one execution of a statement.
type instance struct {
	*model.Statement
	counters []int64
}

// point returns the values of the instance's counters, under their names and a suffix, and that of n.
func (in instance) point(suffix string) map[string]int64 {
	point := map[string]int64{"n": size}
	for depth, name := range in.Counters() {
		point[name+suffix] = in.counters[depth]
	}
	return point
}

func (in instance) cell(a model.Access) string {
	cell := a.Array.Name
	for _, subscript := range a.Subscripts {
		cell += fmt.Sprint(" ", subscript.Eval(in.point("")))
	}
	return cell
}

func (in instance) String() string { return fmt.Sprint(in.Name, in.counters) }

func contains(set presburger.Set, points ...map[string]int64) bool {
	var at []presburger.Constraint
	for _, point := range points {
		for name, value := range point {
			at = append(at, presburger.EQ(presburger.Var(name), presburger.Const(value)))
		}
	}
	return set.Meets(at...)
}

// execute lists the instances of a nest of the source in their order.
func execute(nest schedule.Nest, counters []int64) (run []instance) {
	for _, child := range nest.Children() {
		s := child.Leaves[0].Source
		if in := (instance{s, counters}); child.Loop() == nil && contains(s.Domain, in.point("")) {
			run = append(run, in)
		}
		for value := int64(0); child.Loop() != nil && value < size; value++ {
			at := value
			if s.Loops[nest.Depth].Falling {
				at = size - 1 - value
			}
			run = append(run, execute(child.Body(), append(slices.Clip(counters), at))...)
		}
	}
	return run
}

// facts is a set of sentences about instances.
type facts map[string]bool

func (f facts) add(words ...any) { f[fmt.Sprintln(words...)] = true }

// observe returns the dataflow and the direct dependences of a run.
func observe(run []instance) facts {
	seen, writers, touchers := facts{}, map[string]instance{}, map[string][]instance{}
	for _, in := range run {
		for _, read := range in.Reads {
			if writer, written := writers[in.cell(read)]; written {
				seen.add("flow", writer, in)
				seen.add("direct", writer, in)
			}
			touchers[in.cell(read)] = append(touchers[in.cell(read)], in)
		}
		cell := in.cell(in.Write)
		for _, other := range touchers[cell] {
			if other.String() != in.String() {
				seen.add("direct", other, in)
			}
		}
		writers[cell], touchers[cell] = in, []instance{in}
	}
	for _, writer := range writers {
		seen.add("final", writer)
	}
	return seen
}

// predict returns what the analysis says of the instances of a run.
func predict(tree *schedule.Tree, run []instance) facts {
	said, analysis, instances := facts{}, deps.New(tree.Region), map[*model.Statement][]instance{}
	for _, in := range run {
		instances[in.Statement] = append(instances[in.Statement], in)
		if contains(analysis.Dataflow(in.Write.Array).Final[in.Statement], in.point("")) {
			said.add("final", in)
		}
	}
	addPairs := func(what string, s, t *model.Statement, pairs presburger.Set) {
		for _, from := range instances[s] {
			for _, to := range instances[t] {
				if contains(pairs, from.point(""), to.point("'")) {
					said.add(what, from, to)
				}
			}
		}
	}
	for _, array := range tree.Region.Arrays {
		for _, flow := range analysis.Dataflow(array).Flows {
			addPairs("flow", flow.Writer, flow.Reader.Statement, flow.Pairs)
		}
	}
	for _, d := range analysis.Within(tree, tree.Root()) {
		if pairs := analysis.Direct(d); !pairs.IsEmpty() {
			addPairs("direct", d.From.Source, d.To.Source, pairs)
		}
	}
	return said
}

func TestAgainstExecution(t *testing.T) {
	for seed := range *programs {
		source := randomBody(rand.New(rand.NewPCG(seed, 0)), nil)
		tree := schedule.New(testregion.Model(t, source))
		run := execute(tree.Root(), nil)
		if got, want := predict(tree, run), observe(run); !maps.Equal(got, want) || len(want) == 0 {
			t.Fatalf("seed %d: %s\ngot %q\nwant %q", seed, source, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
		}
	}
}
