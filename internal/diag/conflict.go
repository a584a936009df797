package diag

import (
	"fmt"
	"strings"
)

// A Conflict is a counter-example to a plan: two instances that touch one cell, and whose
// order the plan would not keep.
type Conflict struct {
	Kind          string // of the dependence: flow, anti or output
	Array         string
	Cell          []int64  // its subscripts
	First, Second Instance // in the source's order
	Sizes         Values   // for which both instances exist
	Fault         Fault
	Loop          string // in which the fault arises; empty if it is in the order of statements
}

// A Fault is what a plan would do to two instances.
type Fault uint8

// The faults.
const (
	Swapped    Fault = iota
	SideBySide       // they run on different threads, or in the lanes of one vector
	Separated        // they get different copies of a contracted array
)

// An Instance is one execution of a statement, and what it does to a cell.
type Instance struct {
	Statement string
	Counters  Values
	Pos       Pos // of the access
	Writes    bool
}

// A Value is that of a counter or a size.
type Value struct {
	Name  string
	Value int64
}

// Values prints as "i=1, j=0".
type Values []Value

func (vs Values) String() string {
	texts := make([]string, len(vs))
	for i, v := range vs {
		texts[i] = fmt.Sprintf("%s=%d", v.Name, v.Value)
	}
	return strings.Join(texts, ", ")
}

func (i Instance) String() string { return fmt.Sprintf("%s(%v)", i.Statement, i.Counters) }

func (i Instance) verb() string {
	if i.Writes {
		return "writes"
	}
	return "reads"
}

// lines tells the story of the conflict.
func (c *Conflict) lines() []string {
	cell := c.Array
	for _, subscript := range c.Cell {
		cell += fmt.Sprintf("[%d]", subscript)
	}
	fault := [...]string{Swapped: "swap", SideBySide: "run side by side", Separated: "not share one " + c.Array}[c.Fault]
	outcome := "these two would " + fault
	if c.Loop != "" {
		outcome += " in the loop " + c.Loop
	}
	if len(c.Sizes) > 0 {
		outcome = fmt.Sprintf("with %v, %s", c.Sizes, outcome)
	}
	return []string{
		fmt.Sprintf("%v: first %v %s %s", c.First.Pos, c.First, c.First.verb(), cell),
		fmt.Sprintf("%v: then %v %s it", c.Second.Pos, c.Second, c.Second.verb()),
		outcome,
	}
}
