package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Version is the format of plan files that this release writes and the newest that it reads.
const Version = 1

// A Document is a parsed plan text: plans for some regions, or one for all.
type Document struct {
	plans    map[RegionName]Plan // the zero name stands for every region
	settings map[RegionName]Settings
	regions  []RegionName // those that are named, in order
}

// Settings are the words of a plan that are no steps: they say how its region is to be treated.
type Settings struct {
	Serial      bool // use no threads
	Reassociate bool // floating-point reductions may be regrouped
	Threshold   bool // small sizes take the user's own loops, as they do without a plan
}

// With returns the settings that are in s or in other.
func (s Settings) With(other Settings) Settings {
	return Settings{s.Serial || other.Serial, s.Reassociate || other.Reassociate, s.Threshold || other.Threshold}
}

func (s Settings) words() []string {
	var words []string
	for i, set := range []bool{s.Serial, s.Reassociate, s.Threshold} {
		if set {
			words = append(words, []string{"serial", "reassociate", "threshold"}[i])
		}
	}
	return words
}

// A Section is the part of a plan file that is for one region.
type Section struct {
	Region   RegionName
	Comment  string
	Settings Settings
	Steps    Plan
}

// Format returns the text of a plan file.
func Format(sections ...Section) string {
	text := fmt.Sprintf("version(%d)\n", Version)
	for _, s := range sections {
		lines := append([]string{s.Region.String()}, s.Settings.words()...)
		if s.Comment != "" {
			lines[0] += "  # " + strings.Join(strings.Fields(s.Comment), " ")
		}
		for _, step := range s.Steps {
			lines = append(lines, step.String())
		}
		text += "\n" + strings.Join(lines, "\n") + "\n"
	}
	return text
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

// Settings returns a region's own settings together with those for all regions.
func (d *Document) Settings(region RegionName) Settings {
	return d.settings[region].With(d.settings[RegionName{}])
}

// Regions lists the regions that the document names.
func (d *Document) Regions() []RegionName { return slices.Clone(d.regions) }
