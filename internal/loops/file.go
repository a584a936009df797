package loops

import "polyloop/internal/diag"

// A File is a source file as a front end hands it over.
type File struct {
	Name    string
	Text    []byte
	Regions []*Region // those that are marked, in source order
	Nests   []*Nest   // the outermost ones, if no region is marked
	// Taken holds the names that generated code must not declare: in C, every macro
	// and every name at file scope.
	Taken map[string]bool
}

// A Region is a run of statements that is optimised as a whole.
type Region struct {
	Pos  diag.Pos
	Func string // the enclosing function

	Start, End int // the byte offsets in File.Text of the statements that a kernel stands in for
	FuncStart  int // an offset at file scope, before the enclosing function, where a kernel may stand

	// Pins are conditions, in the source language, that hold where the region stands if it
	// still means what Body says: its types and macros are unchanged. They are tested in order,
	// before any Source. All are constant at compile time, but for tests that a pointer is not null.
	// One that begins with "#if" is a line for the preprocessor.
	Pins []string
	// Anchors are Shared scalars that stand for pointers which the Sources go through and which
	// a store of the region could change. Only their addresses matter.
	Anchors []*Var
	// Grids are the Sources of slices of slices, which Body takes to have rows of one length.
	// Testing that takes time, so it is left until the region is known to be large.
	Grids []string
	// Epilogue holds statements, in the source language, that run after a kernel has done the work.
	Epilogue []string
	// Wraps is set if signed arithmetic wraps around, as it does in Go.
	Wraps bool
	// Repeated is set unless the file shows that the region runs just once. Most entries then find its code and memory warm.
	Repeated bool

	Directive Directive

	Body    []Stmt
	Refusal *diag.Diagnostic // why the front end could not read the region; then Body is nil

	Nests []*Nest // the outermost ones in a marked region, refused or not
}

// A Directive is a plan that the user wrote into the source, above a region or nest.
type Directive struct {
	Plan string   // empty if there is none
	Pos  diag.Pos // of its first character
}

// A Nest is a loop statement that may become a region, alone or with its neighbours.
type Nest struct {
	Pos  diag.Pos
	Func string
	// Number counts the loops of Func as they are written, from 1 to Total.
	Number, Total int

	Adjoins  bool     // it may share a region with the nest before it in the list
	Parallel diag.Pos // of the user's directive that runs it on threads, if there is one
	Inner    []*Nest  // the outermost ones in its body

	Directive Directive // a nest with one adjoins neither neighbour

	// ReadThrough translates the adjoining nests from this one to last, which may be itself.
	ReadThrough func(last *Nest) *Region
}

// A Kernel is the optimised form of a region. Its arrays are flat: a Load has one subscript.
//
// Its inputs are the variables with a Source that it mentions. Arrays, Shared scalars and
// assigned LiveOut scalars are passed by address. Other scalars are passed by value,
// converted to the Var's Type, unless the kernel declares them.
type Kernel struct {
	Region *Region
	Plan   string // for the reader of the output

	// NeedsThreads is set if the user's own code should run where only one thread is to be had.
	NeedsThreads bool
	// Entry runs first. If any of its checks fails, the user's own code runs instead.
	Entry   []Check
	Scratch []Buffer // allocated after Entry; if that fails, the user's own code runs
	Body    []Stmt

	// Code is set by the back end: the functions that it has written for the kernel.
	Code string
}

// A Check is one run-time test, after the declarations that it and later code need.
type Check struct {
	Purpose string // a short sentence for the reader of the output
	// Threshold is set if the check only asks whether the sizes are worth the fast path.
	// It begins with work >= constant.
	Threshold bool
	Setup     []Stmt
	Holds     *Expr // nil if there is nothing to test but Apart
	// Apart is tested last: no written row or range may overlap any other in the list.
	Apart []Span
}

// A Span is a range of addresses, or the same range of bytes in each of some rows.
type Span struct {
	Rows        *Var  // an array with Rows, or nil
	First, Last *Expr // its rows, as Indexes
	Begin, End  *Expr // Uint64s: addresses, or distances from the start of a row
	Written     bool
}

// A Buffer is an uninitialised array on the heap, aligned to a cache line.
type Buffer struct {
	Var *Var
	// Extents multiply to its length. Each is an Index of at least 1; the product may overflow.
	Extents []*Expr
	// PerThread gives each thread of a threaded loop a buffer of its own.
	PerThread bool
}
