package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"polyloop/internal/report/explanation"
)

func instancesText(r *explanation.Region) string {
	if r.Trace == nil || r.Model == nil {
		return ""
	}
	out := sampleText(r.Trace.Sizes, r.Trace.Corner) + "\n"
	if len(r.Trace.Before) == 0 {
		return out + "No instance runs."
	}
	out += "@ gives the offset in elements from the start of the array.\n"
	if fitted := sizesText(r.Trace.Sizes, explanation.Fitted); fitted != "" {
		out += "Rows are taken to be as short as they can be: " + fitted + ".\n"
	}
	out += "before\n" + indented("  ", instanceTable(r.Trace.Before))
	if r.Trace.After != nil {
		out += "after\n" + indented("  ", instanceTable(r.Trace.After))
	}
	return out
}

func sizesText(sizes []explanation.Size, from ...explanation.Origin) string {
	var values []string
	for _, size := range sizes {
		if slices.Contains(from, size.From) {
			values = append(values, fmt.Sprintf("%s = %d", size.Name, size.Value))
		}
	}
	return strings.Join(values, ", ")
}

// sampleText says at which sizes instances are listed or drawn.
func sampleText(sizes []explanation.Size, corner int64) string {
	var sentences []string
	if given := sizesText(sizes, explanation.Given, explanation.Derived); given != "" {
		sentences = append(sentences, "At "+given+".")
	}
	if chosen := sizesText(sizes, explanation.Chosen); chosen != "" {
		sentences = append(sentences, "Chosen for you: "+chosen+"; -p NAME=VALUE sets a size.")
	}
	if corner > 0 {
		sentences = append(sentences, fmt.Sprintf("There are too many instances: these are the first %d values of each counter, in their true order.", corner))
	}
	if len(sentences) == 0 {
		return "All sizes are constants."
	}
	return strings.Join(sentences, " ")
}

func instanceTable(instances []explanation.Instance) string {
	header := table.Row{"", "instance", "writes", ""}
	var rows []table.Row
	for i, in := range instances {
		var reads []string
		for _, cell := range in.Reads {
			reads, header[3] = append(reads, cellText(cell)), "reads"
		}
		rows = append(rows, table.Row{i + 1, in.Statement + "[" + commaSeparated(in.Counters) + "]", cellText(in.Write), strings.Join(reads, ", ")})
	}
	t := newTable(header...)
	t.AppendRows(rows)
	return t.Render()
}

func cellText(c explanation.Cell) string {
	out := c.Array
	for _, subscript := range c.Subscripts {
		out += fmt.Sprintf("[%d]", subscript)
	}
	if c.Offset != nil {
		out += fmt.Sprintf(" @%d", *c.Offset)
	}
	return out
}
