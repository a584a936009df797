package loops

import (
	"math"
	"slices"

	"polyloop/internal/diag"
)

// An Op is the operation of an expression node.
type Op uint8

// Every conversion is an explicit Convert: the operands of an arithmetic operation
// have the type of its result (a shift count excepted), and the two operands of a
// comparison have one type. Unsigned arithmetic wraps; signed overflow is undefined,
// unless the Region says that it Wraps.
const (
	Const Op = iota + 1 // Int (the bit pattern, for Uint64; 0 or 1 for Bool) or Float
	Load                // Var, subscripted by Args

	Convert // Args[0] as Type; from Bool it gives 0 or 1; never to Bool
	Neg
	Complement
	Add
	Sub
	Mul
	Div // truncates integers towards zero
	Rem // has the sign of the dividend
	BitAnd
	BitOr
	BitXor
	Shl
	Shr
	Minimum // of two floating-point numbers: NaN if either is, and -0 is less than +0
	Maximum

	Less
	LessEqual
	Greater
	GreaterEqual
	Equal
	NotEqual
	Not
	And    // evaluates Args[1] only if Args[0] holds
	Or     // evaluates Args[1] only if Args[0] fails
	Select // Args[0] ? Args[1] : Args[2], evaluating one side only
	Call   // the pure function Func of Args

	// These occur only in the statements of a model.
	Operand // the statement's read number Int
	Counter // the statement's counter number Int, as an Index

	// These occur only in generated code.
	Min      // Args[0] < Args[1] ? Args[0] : Args[1]
	Max      // Args[0] > Args[1] ? Args[0] : Args[1]
	FloorDiv // of an Index by a positive constant
	Address  // of the element or scalar that the Load Args[0] names, as a Uint64; reads nothing
	// InRow is the whole subscript of a Var with Rows: column Args[1] of row Args[0].
	// The lanes of a vector stay in that row.
	InRow
	// RowLength is the length of row Args[0] of a Var with Rows, in a language that knows it.
	RowLength
	Splat // the scalar Args[0] in every lane
	Iota  // the vector 0, 1, 2, ... of an integer type
	// LoadLanes is a vector whose lane l is Var[Args[0] + l*Args[1]]. With two more
	// arguments, only lanes Args[2] <= l < Args[3] are touched, and the others read
	// as 0; that range may be empty or reach past the vector on either side. If Int is not 0,
	// the memory so many bytes from lane 0 will be wanted soon, though it may not exist.
	LoadLanes
	LoadWhere // like LoadLanes, but touches only the lanes in which the Bool Args[2] holds
	Differs   // whether the lanes of two vectors differ in any bit
	FirstLane // of the vector Args[0]
	// EvenBlocks cuts two vectors into blocks of Int lanes, and interleaves their even ones:
	// a0 b0 a2 b2 ... OddBlocks gives a1 b1 a3 b3 ...
	EvenBlocks
	OddBlocks
	Slide // the vector that begins at lane Int of two that are laid end to end
)

// An Expr is a node of an immutable expression tree without side effects.
//
// In a vector expression every operand is a vector of the same Lanes, and And, Or and
// Select evaluate all their operands. Spare lanes hold arbitrary values, so signed
// vector arithmetic wraps.
type Expr struct {
	Op    Op
	Type  Type
	Lanes int // 0 for a scalar
	Args  []*Expr
	Var   *Var
	Int   int64
	Float float64
	Func  string // C's name for double or int, such as "sqrt" or "abs"; for a Go function unlike C's, as in "math.Exp"
	Pos   diag.Pos
}

// Int returns an integer constant.
func Int(t Type, value int64) *Expr { return &Expr{Op: Const, Type: t, Int: value} }

// Ref returns a load of v or of one of its elements. It is also the target of an assignment.
func Ref(v *Var, subscripts ...*Expr) *Expr {
	return &Expr{Op: Load, Type: v.Type, Lanes: v.Lanes, Var: v, Args: subscripts}
}

// Apply returns op applied to args, with the type that follows from them.
func Apply(op Op, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: args[0].Type, Lanes: args[0].Lanes, Args: args}
	switch {
	case op.IsComparison() || op == Differs:
		e.Type = Bool
	case op == Select:
		e.Type = args[1].Type
	case op == Address:
		e.Type = Uint64
	case op == FirstLane:
		e.Lanes = 0
	}
	return e
}

// Fold combines one or more operands from the left with a binary operation.
func Fold(op Op, operands ...*Expr) *Expr {
	result := operands[0]
	for _, operand := range operands[1:] {
		result = Apply(op, result, operand)
	}
	return result
}

// IsComparison reports whether op compares two numbers.
func (op Op) IsComparison() bool { return Less <= op && op <= NotEqual }

// As returns e converted to t.
func (e *Expr) As(t Type) *Expr {
	if e.Type == t {
		return e
	}
	return &Expr{Op: Convert, Type: t, Lanes: e.Lanes, Args: []*Expr{e}, Pos: e.Pos}
}

// With returns a copy of e that has other arguments.
func (e *Expr) With(args ...*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// Walk calls visit on e and its descendants, parents first, skipping the
// descendants of a node for which visit returns false.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if visit(e) {
		for _, arg := range e.Args {
			arg.Walk(visit)
		}
	}
}

// Rewrite returns e with every outermost node for which replace returns non-nil replaced.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if replacement := replace(e); replacement != nil {
		return replacement
	}
	if len(e.Args) == 0 {
		return e
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Rewrite(replace)
	}
	return e.With(args...)
}

// Replace returns e with a replacement for every part that is the same as old.
func (e *Expr) Replace(old, replacement *Expr) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		if part.Same(old) {
			return replacement
		}
		return nil
	})
}

// MayTrap reports whether e reads an array or divides integers by what may be zero, so
// that it must not be evaluated unless the source would.
func (e *Expr) MayTrap() (may bool) {
	e.Walk(func(e *Expr) bool {
		divides := (e.Op == Div || e.Op == Rem) && e.Type.IsInteger()
		may = may || e.Var != nil && len(e.Args) > 0 || divides && (e.Args[1].Op != Const || e.Args[1].Int <= 0)
		return !may
	})
	return may
}

// Same reports whether e and f are the same tree, positions aside.
func (e *Expr) Same(f *Expr) bool {
	return e == f || e.Op == f.Op && e.Type == f.Type && e.Lanes == f.Lanes && e.Var == f.Var &&
		e.Int == f.Int && math.Float64bits(e.Float) == math.Float64bits(f.Float) && e.Func == f.Func &&
		slices.EqualFunc(e.Args, f.Args, (*Expr).Same)
}
