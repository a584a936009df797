package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"polyloop/internal/report/explanation"
)

// An explainSection is a part of the detail. It returns nothing for a region that lacks it.
type explainSection struct {
	name, title string
	text        func(*explanation.Region) string
}

func explainSections() []explainSection {
	ofModel := func(text func(*explanation.Model) string) func(*explanation.Region) string {
		return func(r *explanation.Region) string {
			if r.Model == nil {
				return ""
			}
			return text(r.Model)
		}
	}
	return []explainSection{
		{"domains", "Domains", ofModel(domainsText)},
		{"accesses", "Accesses, with their stride in elements in each loop", ofModel(accessesText)},
		{"dependences", "Dependences", ofModel(dependencesText)},
		{"loops", "Loops", ofModel(loopsText)},
		{"schedule", "Schedule", scheduleText},
		{"steps", "Steps", stepsText},
		{"instances", "Instances", instancesText},
		{"code", "Fast path", func(r *explanation.Region) string { return r.Output }},
	}
}

// ExplanationSections returns the names of the parts of the detail, in their order.
func ExplanationSections() []string {
	var names []string
	for _, section := range explainSections() {
		names = append(names, section.name)
	}
	return names
}

// ExplanationText writes the summary of each region, and the named sections.
func ExplanationText(w io.Writer, file *explanation.File, sections []string) error {
	var parts []string
	for _, r := range file.All() {
		parts = append(parts, summaryText(r))
		for _, section := range explainSections() {
			if !slices.Contains(sections, section.name) {
				continue
			}
			if body := section.text(r); body != "" {
				parts = append(parts, section.title+"\n"+indented("  ", body))
			}
		}
	}
	if len(parts) == 0 {
		parts = []string{file.Name + ": no loop to explain\n"}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

func summaryText(r *explanation.Region) string {
	var out strings.Builder
	list := func(title string, items ...string) {
		if len(items) > 0 {
			fmt.Fprintf(&out, "  %s\n", title)
		}
		for _, item := range items {
			fmt.Fprintf(&out, "    - %s\n", item)
		}
	}
	fmt.Fprintf(&out, "%v: %s: %s\n", r.Pos, r.Name, r.Verdict)
	if r.Refusal != nil {
		list("Why:", append([]string{fmt.Sprintf("%v: %s", r.Refusal.Pos, r.Refusal.Cause)}, r.Obstacles...)...)
	}
	list("What to change:", r.Advice...)
	list("What the fast path does:", r.Changes...)
	list("What it checks first; your own loops run if one fails:", r.Guards...)
	list("Note:", r.Notes...)
	if r.Plan != "" {
		fmt.Fprintf(&out, "  Plan: %s\n", r.Plan)
	}
	return out.String()
}

func domainsText(m *explanation.Model) string {
	var parts []string
	for _, s := range m.Statements {
		body := s.Domain + "\n"
		for i, matrix := range s.Matrices {
			if i > 0 {
				body += "or\n"
			}
			body += matrixText(matrix)
		}
		parts = append(parts, fmt.Sprintf("%s (line %d): %s\n%s", s.Name, s.Pos.Line, s.Text, indented("  ", body)))
	}
	notes := ""
	for _, p := range m.Parameters {
		if p.Meaning != "" && strings.Contains(strings.Join(parts, "")+m.Assumes, p.Name) {
			notes += fmt.Sprintf("%s is %s.\n", p.Name, p.Meaning)
		}
	}
	if m.Assumes != "" {
		notes += "The model assumes " + m.Assumes + ".\n"
	}
	return strings.Join(parts, "\n") + notes
}

func matrixText(m explanation.Matrix) string {
	if len(m.Rows) == 0 {
		return ""
	}
	t := newTable(tableRow(m.Columns, "")...)
	for i, row := range m.Rows {
		t.AppendRow(tableRow(row, m.Inequalities[i]))
	}
	alignRight(t, 1, len(m.Columns)+1)
	out := t.Render() + "\n"
	for _, d := range m.Divisions {
		out += fmt.Sprintf("where %s = %s\n", d.Name, d.Value)
	}
	return out
}

func accessesText(m *explanation.Model) string {
	var parts []string
	for _, s := range m.Statements {
		t := newTable(tableRow(s.Counters, s.Name, "")...)
		for _, a := range s.Accesses {
			row := table.Row{"  " + accessVerb(a), a.Text}
			for _, stride := range a.Strides {
				row = append(row, stride.Elements)
			}
			t.AppendRow(row)
		}
		parts = append(parts, t.Render()+"\n")
	}
	for _, a := range m.Arrays {
		if a.Flat {
			parts = append(parts, fmt.Sprintf("%s is flat, and is seen as %[1]s[][%s].\n", a.Name, strings.Join(a.Extents, "][")))
		}
	}
	return strings.Join(parts, "")
}

func accessVerb(a explanation.Access) string {
	verb := "read"
	if a.Write {
		verb = "write"
	}
	if a.Conditional {
		return "may " + verb
	}
	return verb + "s"
}

func dependencesText(m *explanation.Model) string {
	if len(m.Dependences) == 0 {
		return "None: the instances may run in any order."
	}
	t := newTable("kind", "from", "to", "loops", "distance", "direction", "carried by")
	for _, d := range m.Dependences {
		t.AppendRow(table.Row{dependenceKinds(d), d.From.Statement + " " + d.From.Access, d.To.Statement + " " + d.To.Access,
			"(" + strings.Join(d.Loops, ", ") + ")", d.Distance, d.Direction, d.Carry})
	}
	return t.Render()
}

func dependenceKinds(d explanation.Dependence) string {
	if d.Indirect {
		return strings.Join(d.Kinds, ", ") + " (indirect too)"
	}
	return strings.Join(d.Kinds, ", ")
}

func loopsText(m *explanation.Model) string {
	t := newTable("loop", "line", "parallel", "tilable", "accesses from one iteration to the next")
	for _, l := range m.Loops {
		t.AppendRow(table.Row{strings.Repeat("  ", l.Depth) + l.Name, l.Pos.Line, l.Parallelism(), l.Tiling(), l.Localities()})
	}
	return t.Render()
}

func scheduleText(r *explanation.Region) string {
	of := func(title string, s *explanation.Schedule) string {
		if s == nil {
			return ""
		}
		lines := slices.Clone(s.Outline)
		for _, statement := range s.Statements {
			lines = append(lines, statement.Map)
		}
		return title + "\n" + indented("  ", strings.Join(lines, "\n"))
	}
	return of("before", r.Before) + of("after", r.After)
}

func stepsText(r *explanation.Region) string {
	var out strings.Builder
	for i, step := range r.Steps {
		fmt.Fprintf(&out, "%d. %s\n%s", i+1, step.Text, indented("   ", step.Effect))
		out.WriteString(indented("     ", strings.Join(step.Outline, "\n")))
	}
	return out.String()
}
