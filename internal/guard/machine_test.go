package guard_test

import (
	"math"
	"math/big"

	"polyloop/internal/loops"
)

// A value is an integer in i, sign- or zero-extended from its type, or a float in f.
type value struct {
	i int64
	f float64
}

// A store is a write to memory.
type store struct {
	address int64
	bits    [2]uint64
}

// undefined is what a machine panics with when a program has no meaning, or is too long.
type undefined string

// A machine interprets loop trees. Memory that was never written holds small arbitrary numbers.
type machine struct {
	addresses map[*loops.Var]int64 // of arrays and Shared scalars
	scalars   map[*loops.Var]value
	memory    map[int64]value
	stores    []store
	touched   map[int64]bool
	fuel      int

	// leaf evaluates the nodes that only a model has.
	leaf func(*loops.Expr) value
}

// attempt runs f and returns what was undefined about it, if anything.
func attempt(f func()) (fault undefined) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if fault, ok = cause.(undefined); !ok {
				panic(cause)
			}
		}
	}()
	f()
	return ""
}

func (m *machine) run(body []loops.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *loops.Assign:
			m.assign(s.Target, m.eval(s.Value))
		case *loops.Declare:
			if s.Value != nil {
				m.assign(loops.Ref(s.Var), m.eval(s.Value))
			}
		case *loops.If:
			if m.holds(s.Cond) {
				m.run(s.Then)
			} else {
				m.run(s.Else)
			}
		case *loops.For:
			m.loop(s)
		}
	}
}

func (m *machine) loop(s *loops.For) {
	t := s.Counter.Type
	for m.scalars[s.Counter] = m.eval(s.Init); m.holds(s.Cond); {
		if m.fuel--; m.fuel < 0 {
			panic(undefined("too many iterations"))
		}
		m.run(s.Body)
		m.scalars[s.Counter] = integerOperation(loops.Add, t, m.scalars[s.Counter].i, s.Step)
	}
}

func (m *machine) holds(e *loops.Expr) bool { return m.eval(e).i != 0 }

func (m *machine) assign(target *loops.Expr, v value) {
	if _, inMemory := m.addresses[target.Var]; inMemory {
		m.write(m.address(target), v)
	} else {
		m.scalars[target.Var] = v
	}
}

func (m *machine) address(load *loops.Expr) int64 {
	var offset int64
	for d, subscript := range load.Args {
		if d > 0 {
			offset *= m.eval(loops.Ref(load.Var.Extents[d-1])).i
		}
		offset += m.eval(subscript).i
	}
	return m.addresses[load.Var] + offset*int64(load.Var.Type.Size())
}

func (m *machine) write(address int64, v value) {
	m.touched[address], m.memory[address] = true, v
	m.stores = append(m.stores, store{address, v.bits()})
}

func (v value) bits() [2]uint64 { return [2]uint64{uint64(v.i), math.Float64bits(v.f)} }

func (m *machine) read(address int64, t loops.Type) value {
	m.touched[address] = true
	if v, written := m.memory[address]; written {
		return v
	}
	return convert(value{i: int64(uint64(address)*0x9e3779b97f4a7c15>>60) - 5}, loops.Int64, t)
}

func (m *machine) eval(e *loops.Expr) value {
	switch e.Op {
	case loops.Const:
		return value{e.Int, e.Float}
	case loops.Load:
		if _, inMemory := m.addresses[e.Var]; inMemory {
			return m.read(m.address(e), e.Type)
		}
		return m.scalars[e.Var]
	case loops.Address:
		return value{i: m.address(e.Args[0])}
	case loops.Operand, loops.Counter:
		return m.leaf(e)
	case loops.Convert:
		return convert(m.eval(e.Args[0]), e.Args[0].Type, e.Type)
	case loops.Not:
		return truth(!m.holds(e.Args[0]))
	case loops.And:
		return truth(m.holds(e.Args[0]) && m.holds(e.Args[1]))
	case loops.Or:
		return truth(m.holds(e.Args[0]) || m.holds(e.Args[1]))
	case loops.Select:
		return m.eval(e.Args[2-truth(m.holds(e.Args[0])).i])
	}
	t, a, b := e.Args[0].Type, m.eval(e.Args[0]), m.eval(e.Args[len(e.Args)-1])
	switch {
	case e.Op.IsComparison():
		return comparison(e.Op, t, a, b)
	case t.IsFloat():
		return convert(value{f: floatOperation(e.Op, a.f, b.f)}, loops.Float64, e.Type)
	}
	return integerOperation(e.Op, t, a.i, b.i)
}

func truth(holds bool) value {
	if holds {
		return value{i: 1}
	}
	return value{}
}

func convert(v value, from, to loops.Type) value {
	switch {
	case to == loops.Float32:
		return value{f: float64(float32(convert(v, from, loops.Float64).f))}
	case from.IsFloat() && to.IsFloat():
		return v
	case to.IsFloat():
		f, _ := exact(v.i, from).Float64()
		return value{f: f}
	case from.IsFloat():
		v.i = int64(v.f)
	}
	spare := 64 - 8*to.Size()
	if to.IsSigned() {
		return value{i: v.i << spare >> spare}
	}
	return value{i: int64(uint64(v.i) << spare >> spare)}
}

func exact(i int64, t loops.Type) *big.Int {
	if t == loops.Uint64 {
		return new(big.Int).SetUint64(uint64(i))
	}
	return big.NewInt(i)
}

func comparison(op loops.Op, t loops.Type, a, b value) value {
	order := exact(a.i, t).Cmp(exact(b.i, t))
	less, equal, greater := order < 0, order == 0, order > 0
	if t.IsFloat() {
		less, equal, greater = a.f < b.f, a.f == b.f, a.f > b.f
	}
	return truth([]bool{less, less || equal, greater, greater || equal, equal, !equal}[op-loops.Less])
}

// floatOperation stands in for every library function with one arbitrary function.
func floatOperation(op loops.Op, a, b float64) float64 {
	switch op {
	case loops.Neg:
		return -a
	case loops.Add:
		return a + b
	case loops.Sub:
		return a - b
	case loops.Mul:
		return a * b
	case loops.Div:
		return a / b
	}
	return math.Sin(a) + b
}

func integerOperation(op loops.Op, t loops.Type, left, right int64) value {
	divides, shifts := op == loops.Div || op == loops.Rem || op == loops.FloorDiv, op == loops.Shl || op == loops.Shr
	if divides && right == 0 || shifts && uint64(right) >= uint64(8*t.Size()) {
		panic(undefined("a bad divisor or shift count"))
	}
	result := unbounded(op, exact(left, t), exact(right, t))
	wrapped := convert(value{i: int64(new(big.Int).And(result, exact(-1, loops.Uint64)).Uint64())}, loops.Int64, t)
	if (t == loops.Int32 || t == loops.Int64) && big.NewInt(wrapped.i).Cmp(result) != 0 {
		panic(undefined("signed overflow"))
	}
	return wrapped
}

func unbounded(op loops.Op, a, b *big.Int) *big.Int {
	z := new(big.Int)
	switch op {
	case loops.Neg:
		return z.Neg(a)
	case loops.Complement:
		return z.Not(a)
	case loops.Call:
		return z.Abs(a)
	case loops.Shl:
		return z.Lsh(a, uint(b.Uint64()))
	case loops.Shr:
		return z.Rsh(a, uint(b.Uint64()))
	case loops.Min, loops.Max:
		if a.Cmp(b) < 0 == (op == loops.Min) {
			return a
		}
		return b
	}
	return map[loops.Op]func(a, b *big.Int) *big.Int{
		loops.Add: z.Add, loops.Sub: z.Sub, loops.Mul: z.Mul, loops.Div: z.Quo, loops.Rem: z.Rem, loops.FloorDiv: z.Div,
		loops.BitAnd: z.And, loops.BitOr: z.Or, loops.BitXor: z.Xor,
	}[op](a, b)
}
