package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"polyloop/internal/measure/profile"
)

func hotTitle(p *profile.Profile) string {
	switch {
	case p.Loop == nil:
		return "Samples"
	case p.Loop.Share == nil:
		return "The likely hot loop, in " + p.Loop.Function + " (a guess, without samples)"
	}
	return fmt.Sprintf("Hot loop, in %s: %s of %d samples on %s", p.Loop.Function, percent(*p.Loop.Share), p.Sampling.Samples, p.Sampling.Event)
}

func hotListing(p *profile.Profile, whole bool) string {
	var lines []string
	if p.Loop != nil {
		lines = append(lines, instructionTable(p.Loop.Instructions, whole))
		if p.Loop.Share != nil {
			lines = append(lines, "A sample usually lands just after the instruction that caused it.")
		}
	}
	if p.Sampling != nil {
		for _, f := range p.Sampling.Functions {
			if f.Share >= 0.03 && (p.Loop == nil || f.Name != p.Loop.Function) {
				lines = append(lines, fmt.Sprintf("%s of the samples are in %v.", percent(f.Share), f))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// listed is how many instructions of a long loop are shown.
const listed = 32

func instructionTable(instructions []profile.Instruction, whole bool) string {
	shareOf := func(in profile.Instruction) float64 {
		if in.Share == nil {
			return 0
		}
		return *in.Share
	}
	hottest := slices.Clone(instructions)
	slices.SortStableFunc(hottest, func(a, b profile.Instruction) int { return cmp.Compare(shareOf(b), shareOf(a)) })
	if !whole && len(hottest) > listed+listed/2 {
		hottest = hottest[:listed]
	}
	t, place := newTable(), ""
	alignRight(t, 1, 1)
	for _, in := range instructions {
		if !slices.Contains(hottest, in) {
			continue
		}
		row := table.Row{"", "", in.Text, "", ""}
		if shareOf(in) > 0 {
			row[0] = percent(*in.Share)
		}
		if in.OnChain {
			row[1] = "↻"
		}
		if here := fmt.Sprint(in.File, ":", in.Line); here != place && in.Line > 0 {
			place, row[3], row[4] = here, here, text.Snip(in.Source, 64, "…")
		}
		t.AppendRow(row)
	}
	if len(hottest) < len(instructions) {
		return t.Render() + fmt.Sprintf("\nThese are the hottest %d of %d instructions; --all shows the rest.", len(hottest), len(instructions))
	}
	return t.Render()
}
