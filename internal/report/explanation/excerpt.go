package explanation

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/pipeline"
)

// excerpt returns the lines of a region. Where a refused nest has no known end, they run
// to just past the cause.
func excerpt(file *loops.File, outcome pipeline.Outcome) Excerpt {
	lines := splitLines(bytes.TrimPrefix(file.Text, []byte("\ufeff")))
	first, last := outcome.Pos.Line, outcome.Pos.Line
	if source := sourceOf(file, outcome); source != nil && source.Start < source.End {
		first, last = len(splitLines(file.Text[:source.Start])), len(splitLines(bytes.TrimRight(file.Text[:source.End], "\r\n")))
	} else if outcome.Refusal != nil && outcome.Refusal.Pos.File == outcome.Pos.File {
		last = max(last, outcome.Refusal.Pos.Line) + 1
	}
	last = min(last, len(lines))
	first = min(max(first, 1), last)
	return Excerpt{first, lines[first-1 : last]}
}

func splitLines(text []byte) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
}

func sourceOf(file *loops.File, outcome pipeline.Outcome) *loops.Region {
	if outcome.Model != nil {
		return outcome.Model.Source
	}
	for _, region := range file.Regions {
		if region.Pos == outcome.Pos {
			return region
		}
	}
	if nest := nestAt(file, outcome.Pos); nest != nil {
		return nest.ReadThrough(nest)
	}
	return nil
}

func nestAt(file *loops.File, pos diag.Pos) *loops.Nest {
	nests := slices.Clone(file.Nests)
	for _, region := range file.Regions {
		nests = append(nests, region.Nests...)
	}
	for i := 0; i < len(nests); i++ {
		if nests[i].Pos == pos {
			return nests[i]
		}
		nests = append(nests, nests[i].Inner...)
	}
	return nil
}

// fastPath cuts a kernel's functions out of the output, where they follow a comment that names
// the region's line. Failing that, it prints the kernel in no particular language.
func fastPath(result *pipeline.Result, kernel *loops.Kernel) string {
	output := strings.Join(splitLines(result.Output), "\n")
	heading := `the\W+fast\W+path\W+of[^{]*?:` + itoa(int64(kernel.Region.Pos.Line)) + `\.\s(?s:.*?)`
	var code string
	if pipeline.IsGo(result.File.Name) {
		code = goVariant(output, captured(output, heading+`^func ([^(]+)`), kernel.Plan)
	} else {
		code = captured(output, heading+`^(static (?s:.*?))^#pragma GCC diagnostic pop`)
	}
	return cmp.Or(code, loops.Format(kernel.Body))
}

// goVariant returns, of the variants that a function chooses from, the one with a given plan,
// and the functions that serve it. Their names all extend its own.
func goVariant(output, chooser, plan string) string {
	const rest = `(?s:.*?)^\}\n`
	steps := regexp.QuoteMeta("\t" + strings.ReplaceAll(plan, "; ", ";\n//\t"))
	name := captured(output, steps+`\nfunc (`+regexp.QuoteMeta(chooser)+`\w+)`)
	if chooser == "" || name == "" {
		return ""
	}
	name = regexp.QuoteMeta(name)
	return captured(output, `^(func `+name+`\(`+rest+`(?:\n(?://.*\n)*func `+name+rest+`)*)`)
}

// captured returns the group of a pattern's first match, or "".
func captured(text, pattern string) string {
	if match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
