// Package amd64 compiles loops with vectors to Go assembly, for AVX2 or AVX-512.
//
// One walk over the statements selects instructions on virtual registers. As it goes, it
// shares equal computations and moves invariant ones out of their loops (value.go). The result
// is tidied (tidy.go), given registers (allocate.go), and made preemptible (frame.go).
// avo knows the forms of the instructions and prints them. Its own allocator is not used, as
// it cannot spill.
package amd64

import (
	"fmt"
	"go/token"
	"go/types"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// A Routine is some statements, to be called from Go.
type Routine struct {
	Name    string
	ISA     target.ISA // AVX2 or AVX512
	Fuse    bool       // a product may be added without being rounded first
	Params  []Param    // the free variables of Body
	Results []Param    // the scalars whose last values are returned
	Body    []loops.Stmt
	// Callee returns a Go function for a Call that has no instruction. It takes a pointer to a
	// struct of the operands and then the result, each an array with an element for each lane.
	Callee func(call *loops.Expr) string
}

// A Param is a scalar, or an unsafe.Pointer to an array or a scalar. The rows of an array
// that has Rows must not lie on a goroutine's stack; anything else may.
type Param struct {
	Name      string // not that of a register
	Var       *loops.Var
	ByAddress bool
}

// Code is a compiled routine.
type Code struct {
	function  *ir.Function
	constants []*ir.Global
}

// Declaration returns the Go declaration of the routine.
func (c *Code) Declaration() string { return c.function.Stub() }

// A function is a routine that is being compiled.
type function struct {
	Routine
	avx512    bool
	scopes    []*scope
	registers []virtual // by index
	mutable   map[*loops.Var]bool
	constants []*ir.Global
	frameSize int
	serial    int // numbers values and labels
	epoch     int // changes whenever a load may give another result
	failure   error
}

// Compile returns the code of a routine.
func Compile(r Routine) (*Code, error) {
	f := &function{Routine: r, avx512: r.ISA == target.AVX512, mutable: assignedIn(r.Body)}
	f.scopes = []*scope{newScope()}
	signature := gotypes.NewSignature(nil, types.NewSignatureType(nil, nil, nil, tuple(r.Params), tuple(r.Results), false))
	for i, p := range r.Params {
		f.receive(p, slot(signature.Params(), i))
	}
	f.statements(r.Body)
	for i, p := range r.Results {
		f.store(f.variable(p.Var), slot(signature.Results(), i))
	}
	var code []*instruction
	if f.failure == nil {
		code = f.allocate(f.tidy(f.scope().code))
	}
	if f.failure != nil {
		return nil, f.failure
	}
	compiled := f.frame(code)
	compiled.Signature = signature
	return &Code{compiled, f.constants}, nil
}

// fail notes the first reason why the routine cannot be compiled. The walk goes on regardless.
func (f *function) fail(format string, args ...any) {
	if f.failure == nil {
		f.failure = fmt.Errorf(format, args...)
	}
}

func tuple(params []Param) *types.Tuple {
	var vars []*types.Var
	for _, p := range params {
		t := types.Universe.Lookup(p.Var.Type.String()).Type()
		if p.ByAddress {
			t = types.Typ[types.UnsafePointer]
		}
		vars = append(vars, types.NewParam(token.NoPos, nil, p.Name, t))
	}
	return types.NewTuple(vars...)
}

// slot returns the place of an argument or a result.
func slot(t *gotypes.Tuple, i int) operand.Mem {
	basic, _ := t.At(i).Resolve() // all are of basic types
	return basic.Addr
}

func (f *function) receive(p Param, slot operand.Mem) {
	if !p.ByAddress {
		f.declare(p.Var, f.load(shape{lane: p.Var.Type}, slot))
		return
	}
	pointer := f.load(index(), slot)
	f.registers[pointer.register.ID().Index()].anchor = slot
	f.scope().variables[p.Var] = pointer
}

// assignedIn returns the scalars and vectors that change after their declarations.
func assignedIn(body []loops.Stmt) map[*loops.Var]bool {
	assigned := map[*loops.Var]bool{}
	loops.Walk(body, func(s loops.Stmt) {
		switch s := s.(type) {
		case *loops.Assign:
			if len(s.Target.Args) == 0 {
				assigned[s.Target.Var] = true
			}
		case *loops.For:
			assigned[s.Counter] = true
		}
	})
	return assigned
}
