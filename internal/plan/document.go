package plan

import (
	"fmt"
	"slices"
)

// Version is the format of plan files that this release writes and the newest that it reads.
const Version = 1

// A Document is a parsed plan text: plans for some regions, or one for all.
type Document struct {
	plans   map[RegionName]Plan // the zero name stands for every region
	regions []RegionName        // those that are named, in order
}

// A RegionName identifies a region in a way that survives edits elsewhere in the file.
type RegionName struct {
	Func    string
	Ordinal int // among the regions of Func, from 1
}

// String returns the heading that introduces the region's plan.
func (r RegionName) String() string {
	if r.Ordinal == 1 {
		return fmt.Sprintf("region(%s)", r.Func)
	}
	return fmt.Sprintf("region(%s, %d)", r.Func, r.Ordinal)
}

// For returns the plan for a region, or false if the document has none.
func (d *Document) For(region RegionName) (Plan, bool) {
	plan, ok := d.plans[region]
	if !ok {
		plan, ok = d.plans[RegionName{}]
	}
	return plan, ok
}

// Regions lists the regions that the document names.
func (d *Document) Regions() []RegionName { return slices.Clone(d.regions) }
