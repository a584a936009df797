// Package schedule holds the order in which statement instances run.
//
// A schedule is a tree of loops with statements at the leaves. It is stored as the
// list of its leaves, each with the path that leads to it: neighbours that have the
// same *Loop at some depth are inside that loop together. At each loop on its path a
// leaf gives the iteration in which an instance runs, as a function of the statement's
// own counters. A tiled matrix product, for example:
//
//	i_tile        S0 at floor(i/32), S1 at floor(i/32)
//	  i           S0 at i
//	    j         S0 at j
//	      S0
//	  k           S1 at k
//	    ...
//
// Every transformation is thus an edit of paths, and no edit can lose an instance.
package schedule

import (
	"fmt"
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// A Mark says how a loop is to be run.
type Mark uint8

// The marks. An Unrolled or Vector loop is a point loop: it counts from 0 up to a constant.
const (
	Serial Mark = iota
	Parallel
	Unrolled
	Vector
)

// A Loop is an inner node of the tree. It always counts upwards.
type Loop struct {
	Name string // unique on every path through it
	Mark Mark
	Size int64 // of a point loop
	// Accumulators gives each copy of an unrolled loop its own partial results of the reductions in it.
	Accumulators bool
	// Prefetch is how many bytes ahead the vectors directly inside the loop ask for memory, or 0.
	Prefetch int64
}

// IsPoint reports whether the loop is unrolled or vectorised.
func (l *Loop) IsPoint() bool { return l.Mark == Unrolled || l.Mark == Vector }

// A Level is one loop around a leaf, and the iteration of it in which an instance runs.
type Level struct {
	Loop *Loop
	At   presburger.Expr
}

// A Role says which part of a source statement's work a leaf does. In the source's
// order, the three roles of one instance follow each other as listed.
type Role uint8

// The roles.
const (
	// Pack puts an operand, or a part of the value, into a buffer. Its path leaves out the loops in which
	// that does not vary, and instances that fall on the same iteration run once.
	Pack Role = iota
	Compute
	// CopyOut moves a final value from expanded storage to the user's.
	CopyOut
)

// A Leaf is a set of instances of one source statement.
type Leaf struct {
	// Statement is what the leaf runs now. It is never modified, only replaced, so that
	// analyses can be cached by its address. A Compute leaf numbers its reads as Source does,
	// and has one more for each hoisted part.
	*model.Statement
	Source *model.Statement
	Role   Role
	Path   []Level
}

// Edit replaces the leaf's statement with a changed copy.
func (l *Leaf) Edit(change func(*model.Statement)) {
	s := *l.Statement
	s.Reads = slices.Clone(s.Reads)
	change(&s)
	l.Statement = &s
}

// Depth returns the depth of the named loop on the leaf's path, or -1.
func (l *Leaf) Depth(name string) int {
	return slices.IndexFunc(l.Path, func(level Level) bool { return level.Loop.Name == name })
}

// Driver returns the depth of the innermost loop that is no point loop, or -1.
func (l *Leaf) Driver() int {
	depth := len(l.Path) - 1
	for depth >= 0 && l.Path[depth].Loop.IsPoint() {
		depth--
	}
	return depth
}

// Uses reports whether the leaf reads or writes the array.
func (l *Leaf) Uses(array *model.Array) bool {
	return slices.ContainsFunc(l.Accesses(), func(a model.Access) bool { return a.Array == array })
}

// Shared returns the number of loops that enclose both leaves.
func Shared(a, b *Leaf) int {
	depth := 0
	for depth < min(len(a.Path), len(b.Path)) && a.Path[depth].Loop == b.Path[depth].Loop {
		depth++
	}
	return depth
}

// A Buffer is an array that a plan has added. Its subscripts name cells of an
// unbounded space; memory is given only to the box that one iteration of Scope touches.
type Buffer struct {
	Array  *model.Array
	Packed bool   // filled by a Pack leaf; otherwise it is expanded storage
	Scope  string // the name of a loop around all its uses; empty for the whole region
}

// A Tree is the schedule of a region.
type Tree struct {
	Region  *model.Region
	Leaves  []*Leaf
	Buffers []*Buffer
}

// New returns the order of the source.
func New(region *model.Region) *Tree {
	tree := &Tree{Region: region}
	loops := map[*model.Loop]*Loop{}
	for _, s := range region.Statements {
		leaf := &Leaf{Statement: s, Source: s, Role: Compute}
		for _, loop := range s.Loops {
			if loops[loop] == nil {
				loops[loop] = &Loop{Name: loop.Counter}
			}
			leaf.Path = append(leaf.Path, Level{loops[loop], Rising(loop)})
		}
		tree.Leaves = append(tree.Leaves, leaf)
	}
	return tree
}

// Rising returns the loop's counter, negated if the loop counts down.
func Rising(loop *model.Loop) presburger.Expr {
	if loop.Falling {
		return presburger.Var(loop.Counter).Neg()
	}
	return presburger.Var(loop.Counter)
}

// Root returns the nest of all leaves.
func (t *Tree) Root() Nest { return Nest{Leaves: slices.Clone(t.Leaves)} }

// Around returns the nest formed by the loop at the given depth on the leaf's path.
func (t *Tree) Around(leaf *Leaf, depth int) Nest {
	return Nest{t.leavesWhere(func(other *Leaf) bool { return Shared(leaf, other) > depth }), depth}
}

// Users returns the leaves that read or write the array.
func (t *Tree) Users(array *model.Array) []*Leaf {
	return t.leavesWhere(func(leaf *Leaf) bool { return leaf.Uses(array) })
}

// Parts returns the leaves that play a role for a source statement.
func (t *Tree) Parts(source *model.Statement, role Role) []*Leaf {
	return t.leavesWhere(func(leaf *Leaf) bool { return leaf.Source == source && leaf.Role == role })
}

func (t *Tree) leavesWhere(keep func(*Leaf) bool) []*Leaf {
	return slices.DeleteFunc(slices.Clone(t.Leaves), func(leaf *Leaf) bool { return !keep(leaf) })
}

// Buffer returns the buffer that holds the array, or nil if the array is the user's.
func (t *Tree) Buffer(array *model.Array) *Buffer {
	for _, b := range t.Buffers {
		if b.Array == array {
			return b
		}
	}
	return nil
}

// ScopeDepth returns the number of loops in each of whose iterations the buffer is
// fresh. It reports false if the buffer's scope does not enclose all its uses.
func (t *Tree) ScopeDepth(b *Buffer) (int, bool) {
	if b.Scope == "" {
		return 0, true
	}
	users := t.Users(b.Array)
	depth := users[0].Depth(b.Scope) + 1
	return depth, depth > 0 && Shared(users[0], users[len(users)-1]) >= depth
}

// Replace puts other leaves in the place of a run of leaves.
func (t *Tree) Replace(run []*Leaf, others ...*Leaf) {
	start := slices.Index(t.Leaves, run[0])
	t.Leaves = slices.Concat(t.Leaves[:start], others, t.Leaves[start+len(run):])
}

// Unused returns name, or else the first of name2, name3, ... that is not taken.
func Unused(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprint(name, n)
	}
	return candidate
}
