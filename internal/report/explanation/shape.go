package explanation

// Version numbers the shape of the JSON. It changes when a field is removed or changes its meaning.
const Version = 1

// A File explains all regions of a source file. docs/explain.md describes its JSON.
type File struct {
	Version int       `json:"version"`
	Name    string    `json:"file"`
	Target  string    `json:"target"`
	Regions []*Region `json:"regions"`
}

// A Verdict says what became of a region.
type Verdict string

// The verdicts.
const (
	Optimised Verdict = "optimised"
	InParts   Verdict = "optimised in parts"
	LeftAlone Verdict = "left alone"
)

// A Region is a marked region, or a nest that was tried.
type Region struct {
	Name     string   `json:"name"` // as in a plan file
	Function string   `json:"function"`
	Pos      Pos      `json:"position"`
	Verdict  Verdict  `json:"verdict"`
	Changes  []string `json:"changes,omitempty"` // what was done, and why
	Guards   []string `json:"guards,omitempty"`
	Refusal  *Refusal `json:"refusal,omitempty"`
	// Obstacles say what keeps the loops of a modelled region that was left alone in order.
	Obstacles []string `json:"obstacles,omitempty"`
	Advice    []string `json:"advice,omitempty"`
	Notes     []string `json:"notes,omitempty"` // on what is missing from the explanation

	Source Excerpt `json:"source"`
	Output string  `json:"output,omitempty"` // the fast path

	Model   *Model    `json:"model,omitempty"`
	Before  *Schedule `json:"before,omitempty"`
	After   *Schedule `json:"after,omitempty"`
	Plan    string    `json:"plan,omitempty"`
	Steps   []Step    `json:"steps,omitempty"`
	Trace   *Trace    `json:"trace,omitempty"`
	Picture *Picture  `json:"-"`

	Nests []*Region `json:"nests,omitempty"` // that were tried in its place
}

// A Pos is a place in a source file.
type Pos struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// A Refusal says why a region was not optimised as a whole.
type Refusal struct {
	Pos   Pos    `json:"position"`
	Cause string `json:"cause"`
}

// An Excerpt is a run of lines of the source.
type Excerpt struct {
	FirstLine int      `json:"firstLine"`
	Lines     []string `json:"lines"`
}

// A Model is a region as sets and maps.
type Model struct {
	Parameters  []Parameter  `json:"parameters"`
	Assumes     string       `json:"assumes,omitempty"`
	Arrays      []Array      `json:"arrays"`
	Statements  []Statement  `json:"statements"`
	Dependences []Dependence `json:"dependences"`
	Loops       []Loop       `json:"loops"`
}

// A Parameter is an integer that the region does not change.
type Parameter struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning,omitempty"` // if the source has no such name
}

// An Array is storage that the region accesses. A scalar that it assigns has rank 0.
type Array struct {
	Name         string   `json:"name"`
	Type         string   `json:"type"`
	Rank         int      `json:"rank"`
	Extents      []string `json:"extents"` // of all dimensions but the first
	Flat         bool     `json:"flat"`    // the source folds several dimensions into one subscript
	ElementBytes int      `json:"elementBytes"`
}

// A Statement is one assignment.
type Statement struct {
	Name     string   `json:"name"`
	Pos      Pos      `json:"position"`
	Counters []string `json:"counters"`
	Text     string   `json:"text"`
	Domain   string   `json:"domain"`
	Matrices []Matrix `json:"matrices"` // the domain is their union
	Accesses []Access `json:"accesses"`
}

// A Matrix is a convex set: the points at which each row, times the columns, is at least 0.
type Matrix struct {
	Columns      []string   `json:"columns"` // counters, divisions, parameters and "1"
	Rows         [][]int64  `json:"rows"`
	Inequalities []string   `json:"inequalities"` // one for each row
	Divisions    []Division `json:"divisions,omitempty"`
}

// A Division is a column that stands for a floor division, as a stride needs.
type Division struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// An Access is a read or the write of a statement.
type Access struct {
	Array       string   `json:"array"`
	Text        string   `json:"text"`
	Write       bool     `json:"write"`
	Conditional bool     `json:"conditional"`
	Map         string   `json:"map"`
	Strides     []Stride `json:"strides"` // one for each counter
}

// A Stride says how far an access moves from one iteration of a loop to the next.
type Stride struct {
	Loop     string   `json:"loop"`
	Elements string   `json:"elements"`
	Locality Locality `json:"locality"`
}

// A Locality says whether the next iteration finds its cell in the cache line of this one.
type Locality string

// The localities.
const (
	Temporal Locality = "temporal" // it is the same cell
	Spatial  Locality = "spatial"  // it is less than a cache line further along the row
	Distant  Locality = "none"
)

// A Dependence is a set of pairs of instances that touch one cell, at least one of them
// writing it, with no write to it between them.
type Dependence struct {
	Kinds  []string `json:"kinds"`
	Array  string   `json:"array"`
	From   End      `json:"from"`
	To     End      `json:"to"`
	Loops  []string `json:"loops"`               // around both ends
	Carry  string   `json:"carriedBy,omitempty"` // the outermost of them in which the ends differ
	Ranges []Range  `json:"distances"`           // in each of Loops
	// Distance has a number for each loop if there is just one, and otherwise a sign.
	Distance  string `json:"distance"`
	Direction string `json:"direction"`
	Map       string `json:"map"`
	// Indirect is set if the pairs with a write between them were too hard to remove.
	Indirect bool `json:"indirect,omitempty"`
}

// An End is one side of a dependence.
type End struct {
	Statement string `json:"statement"`
	Access    string `json:"access"`
	Pos       Pos    `json:"position"`
}

// A Range holds the least and the greatest value, or nil where there is no constant bound.
type Range struct {
	Min *int64 `json:"min"`
	Max *int64 `json:"max"`
}

// A Loop is a loop of the source, and what its dependences allow.
type Loop struct {
	Name       string   `json:"name"` // as a plan would write it
	Pos        Pos      `json:"position"`
	Depth      int      `json:"depth"`
	Statements []string `json:"statements"`

	// Parallel is set if the iterations may run at once, each with its own copy of Private.
	Parallel bool     `json:"parallel"`
	Private  []string `json:"private,omitempty"`
	// Reductions is set if they alone keep the loop from being parallel.
	Reductions []Reduction `json:"reductions,omitempty"`
	// Band lists the loops that may be permuted and tiled together, if this is one of two or more.
	Tilable bool     `json:"tilable"`
	Band    []string `json:"band,omitempty"`

	// The number of distinct accesses to arrays that have each locality in this loop.
	Temporal int `json:"temporal"`
	Spatial  int `json:"spatial"`
	Distant  int `json:"distant"`

	binding []string // the arrays, neither private nor folded into, on which the loop carries dependences
}

// A Reduction folds values into a cell.
type Reduction struct {
	Array     string `json:"array"`
	Operation string `json:"operation"`
	Rounds    bool   `json:"rounds"` // it is of floating-point numbers, so its order shows in the result
}

// A Schedule is an order of the instances.
type Schedule struct {
	Outline    []string    `json:"outline"`
	Statements []Placement `json:"statements"`
}

// A Placement says when the instances of one statement run.
type Placement struct {
	Name  string  `json:"name"`
	Map   string  `json:"map"` // to times, which run in lexicographic order
	Loops []Level `json:"loops"`
}

// A Level is a loop of a schedule, and the iteration of it in which an instance runs.
type Level struct {
	Name string `json:"name"`
	At   string `json:"at"`
	Mark string `json:"mark,omitempty"` // parallel, unrolled or vector
}

// A Step is a step of the plan.
type Step struct {
	Text    string   `json:"text"`
	Effect  string   `json:"effect"`
	Outline []string `json:"outline"` // of the schedule after it
}

// A Trace lists the instances at fixed sizes.
type Trace struct {
	Sizes []Size `json:"sizes"`
	// Corner, if it is not 0, says that only so many values of each counter are listed.
	Corner int64      `json:"corner,omitempty"`
	Before []Instance `json:"before"`
	After  []Instance `json:"after,omitempty"`
}

// A Size is the value of a parameter.
type Size struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
	From  Origin `json:"from"`
}

// An Origin says where the value of a size comes from.
type Origin string

// The origins.
const (
	Given    Origin = "given"
	Chosen   Origin = "chosen"
	Declared Origin = "declared" // it is the length of an array's rows
	Fitted   Origin = "fitted"   // rows are just as long as the instances need
	Derived  Origin = "derived"  // from other sizes
)

// An Instance is one execution of a statement.
type Instance struct {
	Statement string  `json:"statement"`
	Counters  []int64 `json:"counters"`
	Write     Cell    `json:"write"`
	Reads     []Cell  `json:"reads"`
}

// A Cell is an element of an array.
type Cell struct {
	Array      string  `json:"array"`
	Subscripts []int64 `json:"subscripts"`
	// Offset counts elements from the start of the array. Scalars, buffers and rows
	// that are reached through pointers have none.
	Offset *int64 `json:"offset,omitempty"`
}
