package guard_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"polyloop/internal/extract"
	"polyloop/internal/frontend/c"
	"polyloop/internal/guard"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A subject is a region with its checks.
type subject struct {
	*model.Region
	checks []loops.Check
	inputs []*loops.Var
}

// function returns C with a region, after which the variables in live are read.
func function(parameters, body, live string) string {
	return fmt.Sprintf(`typedef unsigned long size_t;
struct grid { int size; char *bytes; };
int global, size; void use(int, ...); int abs(int);
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void f(%s) {
#pragma scop
%s
#pragma endscop
use(0%s);
}`, parameters, body, live)
}

func load(t *testing.T, source string) (*subject, error) {
	t.Helper()
	file, err := c.Read("test.c", []byte(source), c.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return newSubject(file.Regions[0])
}

func newSubject(src *loops.Region) (*subject, error) {
	r, err := extract.Region(src)
	if err != nil {
		return nil, err
	}
	s := &subject{Region: r, checks: guard.Checks(r)}
	add := func(vars ...*loops.Var) {
		for _, v := range vars {
			if v.Source != "" && !slices.Contains(s.inputs, v) {
				s.inputs = append(s.inputs, v)
			}
		}
	}
	add(src.Anchors...)
	loops.WalkExprs(src.Body, func(e *loops.Expr) {
		if e.Op == loops.Load {
			add(e.Var)
			add(e.Var.Extents...)
		}
	})
	return s, nil
}

// arguments gives a scalar its value, and an array its address. Under "&name" it gives
// a Shared scalar its address. Storage that it leaves out overlaps nothing.
type arguments map[string]int64

func (s *subject) start(args arguments) *machine {
	m := &machine{addresses: map[*loops.Var]int64{}, scalars: map[*loops.Var]value{}, memory: map[int64]value{}, touched: map[int64]bool{}, fuel: 1500}
	for i, v := range s.inputs {
		place := func(key string) {
			address, given := args[key]
			if !given {
				address = int64(i+1) << 40
			}
			m.addresses[v] = address
		}
		number, given := args[v.Name]
		if !given {
			number = v.Hint
		}
		initial := convert(value{i: number}, loops.Int64, v.Type)
		switch {
		case v.Rank > 0:
			place(v.Name)
		case v.Shared:
			place("&" + v.Name)
			m.memory[m.addresses[v]] = initial
		default:
			m.scalars[v] = initial
		}
		for _, p := range s.Params {
			if p.Var.Source == v.Source {
				m.scalars[p.Var] = initial
			}
		}
		for _, statement := range s.Statements { // which may read the first value of v under another name
			loops.WalkExprs([]loops.Stmt{&loops.Declare{Value: statement.Value}, &loops.Declare{Value: statement.Guard}}, func(e *loops.Expr) {
				if e.Op == loops.Load && e.Var.Source == v.Source {
					m.scalars[e.Var] = initial
				}
			})
		}
	}
	return m
}

// try reports whether the checks pass. If they do, it fails the test unless the model
// does what the source does.
func (s *subject) try(t *testing.T, args arguments) bool {
	t.Helper()
	kernel, source, passed := s.start(args), s.start(args), true
	fail := func(problem any) {
		t.Helper()
		t.Fatalf("with %v: %v\n%v", args, problem, s.Region)
	}
	if fault := attempt(func() {
		for _, check := range s.checks {
			if passed {
				kernel.run(check.Setup)
				passed = check.Holds == nil || kernel.holds(check.Holds)
			}
		}
	}); fault != "" {
		fail("the checks have " + fault)
	}
	if attempt(func() { source.run(s.Source.Body) }) != "" {
		return passed
	}
	if passed {
		if fault := attempt(func() { s.compare(source, kernel) }); fault != "" {
			fail(fault)
		}
	}
	return passed
}

func (s *subject) compare(source, kernel *machine) {
	point := map[string]int64{}
	for _, p := range s.Params {
		point[p.Name] = kernel.scalars[p.Var].i
	}
	if !contains(s.Assumed.Disjuncts(), point) {
		panic(undefined("the checks pass outside the assumption"))
	}
	run := execution{machine: kernel, source: source, cells: map[int64]string{}, aliased: map[int64]bool{}}
	for _, in := range s.instances(point) {
		run.execute(in)
	}
	if !slices.Equal(source.stores, kernel.stores) {
		panic(undefined(fmt.Sprintf("the source stores\n%x\nand the model\n%x", source.stores, kernel.stores)))
	}
	for _, store := range kernel.stores {
		if run.aliased[store.address] {
			panic(undefined("a written cell has two names"))
		}
	}
	for _, v := range s.inputs {
		if v.LiveOut && source.scalars[v].bits() != kernel.scalars[v].bits() {
			panic(undefined(fmt.Sprintf("%s ends as %v, not %v", v.Name, kernel.scalars[v], source.scalars[v])))
		}
	}
}

func contains(disjuncts [][]presburger.Constraint, point map[string]int64) bool {
	violated := func(c presburger.Constraint) bool {
		slack := c.Expr.Eval(point)
		return slack < 0 || c.Equality && slack != 0
	}
	return slices.ContainsFunc(disjuncts, func(cs []presburger.Constraint) bool { return !slices.ContainsFunc(cs, violated) })
}

type instance struct {
	*model.Statement
	point map[string]int64
	time  []int64
}

// instances returns all instances for some parameters, in the order of the source.
func (s *subject) instances(parameters map[string]int64) []instance {
	values := map[string]presburger.Expr{}
	for name, number := range parameters {
		values[name] = presburger.Const(number)
	}
	var all []instance
	places := map[*model.Loop]int64{}
	for place, statement := range s.Statements {
		domain := statement.Domain.Substitute(values)
		disjuncts := domain.Disjuncts()
		box := []instance{{statement, parameters, nil}}
		for _, loop := range statement.Loops {
			if _, seen := places[loop]; !seen {
				places[loop] = int64(place)
			}
			box = extend(box, loop, places[loop], domain)
		}
		for _, in := range box {
			if in.time = append(in.time, int64(place)); contains(disjuncts, in.point) {
				all = append(all, in)
			}
		}
	}
	slices.SortFunc(all, func(a, b instance) int { return slices.Compare(a.time, b.time) })
	return all
}

func extend(box []instance, loop *model.Loop, place int64, domain presburger.Set) []instance {
	low, runs := domain.Min(presburger.Var(loop.Counter))
	high, _ := domain.Max(presburger.Var(loop.Counter))
	if runs && (high-low+1)*int64(len(box)) > 1<<22 {
		panic(undefined("the model has too many instances"))
	}
	var extended []instance
	for i := low; runs && i <= high; i++ {
		tick := i
		if loop.Falling {
			tick = -i
		}
		for _, in := range box {
			point := maps.Clone(in.point)
			point[loop.Counter] = i
			extended = append(extended, instance{in.Statement, point, slices.Concat(in.time, []int64{place, tick})})
		}
	}
	return extended
}

// An execution runs a model, and notes addresses that it knows as more than one cell.
type execution struct {
	*machine
	source  *machine
	cells   map[int64]string
	aliased map[int64]bool
}

func (x execution) execute(in instance) {
	for _, access := range in.Accesses() {
		if access.Array.Rank > 0 && !access.Conditional && !x.source.touched[x.locate(access, in)] {
			panic(undefined(fmt.Sprintf("the source never touches %v at %v", access, in.point)))
		}
	}
	x.leaf = func(e *loops.Expr) value {
		if e.Op == loops.Counter {
			return value{i: in.point[in.Loops[e.Int].Counter]}
		}
		if access := in.Reads[e.Int]; access.Array.Rank > 0 {
			return x.read(x.locate(access, in), e.Type)
		}
		return x.eval(loops.Ref(in.Reads[e.Int].Array.Var))
	}
	if in.Guard != nil && !x.holds(in.Guard) {
		return
	}
	if result := x.eval(in.Value); in.Write.Array.Rank > 0 {
		x.write(x.locate(in.Write, in), result)
	} else {
		x.assign(loops.Ref(in.Write.Array.Var), result)
	}
}

func (x execution) locate(access model.Access, in instance) int64 {
	var offset int64
	cell := access.Array.Name
	for d, subscript := range access.Subscripts {
		if d > 0 {
			offset *= access.Array.Extents[d-1].Eval(in.point)
		}
		offset += subscript.Eval(in.point)
		cell += fmt.Sprintf("[%d]", subscript.Eval(in.point))
	}
	address := x.addresses[access.Array.Var] + offset*int64(access.Array.Var.Type.Size())
	if other, seen := x.cells[address]; seen && other != cell {
		x.aliased[address] = true
	}
	x.cells[address] = cell
	return address
}
