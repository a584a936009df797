package plan

import (
	"fmt"
	"slices"
)

// Version is the format of plan files that this release writes and the newest that it reads.
const Version = 1

// A Document is a parsed plan text: plans for some regions, or one for all.
type Document struct{ sections []section }

type section struct {
	region RegionName // the zero value stands for every region
	plan   Plan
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
	for _, wanted := range []RegionName{region, {}} {
		if i := slices.IndexFunc(d.sections, func(s section) bool { return s.region == wanted }); i >= 0 {
			return d.sections[i].plan, true
		}
	}
	return nil, false
}

// Regions lists the regions that the document names.
func (d *Document) Regions() []RegionName {
	var names []RegionName
	for _, s := range d.sections {
		if s.region != (RegionName{}) {
			names = append(names, s.region)
		}
	}
	return names
}
