// Package c spells kernels as C and splices them into the user's file.
//
// A kernel becomes a static function above the function that holds its region. It
// returns 1 if it did the work, and 0, having written nothing, if the user's own
// statements must run:
//
//	{
//	  if (!POLYLOOP_RAN("gemm.c:12", pins && polyloop_gemm(n, (void *)C))) {
//	  the user's statements, byte for byte
//	  }
//	}
//
// One prelude holds the macros, types and helpers that the kernels use.
package c

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/target"
)

const byteOrderMark = "\xef\xbb\xbf"

// An insertion is generated text that goes before a byte of the user's file.
type insertion struct {
	offset   int
	text     string
	replaces int // so many of the user's bytes
	origin   int // the offset of the region that it serves
}

// Emit returns the text of file with each kernel standing in for its region, and sets their Code.
func Emit(file *loops.File, kernels []*loops.Kernel, t target.Target) []byte {
	return splice(file.Text, insertions(file, kernels, t))
}

func insertions(file *loops.File, kernels []*loops.Kernel, t target.Target) []insertion {
	if len(kernels) == 0 {
		return nil
	}
	kernels = slices.SortedStableFunc(slices.Values(kernels), func(a, b *loops.Kernel) int {
		return cmp.Compare(a.Region.Start, b.Region.Start)
	})
	lib := newLibrary(file, t)
	var definitions, sites []insertion
	for _, k := range kernels {
		definition, call := lib.kernel(k)
		definitions = append(definitions, linesAbove(file.Text, k.Region, definition))
		sites = append(sites, site(file.Text, k.Region, call)...)
	}
	return slices.Concat(lib.preludes(file.Text, kernels), definitions, sites)
}

// preludes places the prelude before the first kernel. If another -D could compile a
// later kernel without that one, it gets a copy.
func (l *library) preludes(text []byte, kernels []*loops.Kernel) []insertion {
	regions, start, depth := []*loops.Region{kernels[0].Region}, kernels[0].Region.FuncStart, 0
	directives := regexp.MustCompile(`(?:^|[\r\n])[ \t]*#[ \t]*(if|el|endif)`)
	for _, k := range kernels[1:] {
		between := directives.FindAllSubmatch(text[start:max(start, k.Region.FuncStart)], -1)
		start = max(start, k.Region.FuncStart)
		if depth = depthAfter(between, depth); depth < 0 {
			regions, depth = append(regions, k.Region), 0
		}
	}
	prelude := l.prelude()
	var preludes []insertion
	for _, r := range regions {
		preludes = append(preludes, linesAbove(text, r, prelude+"\n"))
	}
	return preludes
}

// depthAfter returns how many #ifs are open after some directives, or -1 once they end an arm that none of them opened.
func depthAfter(directives [][][]byte, depth int) int {
	for _, match := range directives {
		switch directive := string(match[1]); {
		case directive == "if":
			depth++
		case depth == 0:
			return -1
		case directive == "endif":
			depth--
		}
	}
	return depth
}

// linesAbove inserts whole lines before the function of a region, which may be in the middle of a line.
func linesAbove(text []byte, r *loops.Region, lines string) insertion {
	offset := max(r.FuncStart, textStart(text))
	if offset > textStart(text) && !endsLine(text[offset-1]) {
		lines = "\n" + lines
	}
	return insertion{offset: offset, text: lines, origin: r.Start}
}

func textStart(text []byte) int {
	return len(text) - len(bytes.TrimPrefix(text, []byte(byteOrderMark)))
}

func endsLine(b byte) bool { return b == '\n' || b == '\r' }

// place returns FILE:LINE of a region.
func place(r *loops.Region) string { return diag.Pos{File: r.Pos.File, Line: r.Pos.Line}.String() }

// site returns the text before and after a region. The outer braces keep an else that
// follows the region with the user's if.
func site(text []byte, r *loops.Region, call string) []insertion {
	lineStart := bytes.LastIndexAny(text[:r.Start], "\r\n") + 1
	line := text[lineStart:]
	indent := string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])

	var w writer
	var conditions []string
	ran := fmt.Sprintf("%s  if (!POLYLOOP_RAN(%s,", indent, stringLiteral(place(r)))
	w.line("%s", ran)
	for _, pin := range r.Pins {
		if strings.HasPrefix(pin, "#") {
			conditions = append(conditions, pin)
			continue
		}
		if strings.Contains(pin, "||") || strings.Contains(pin, "?") {
			pin = "(" + pin + ")"
		}
		w.line("%s      %s &&", indent, pin)
	}
	test := w.String() + indent + "      " + call + "))"
	if len(conditions) > 0 {
		test = under(conditions, test, ran+" 0))") + indent + " "
	}

	// The user's first statement keeps its column, and any directive keeps a line to itself.
	passed := min(r.Start-lineStart, len(indent))
	before := indent[passed:] + "{\n" + test + " {\n" + indent[:passed]
	after := indent + "  }"
	if len(r.Epilogue) > 0 {
		after += " else {" + strings.Join(append([]string{""}, r.Epilogue...), "\n"+indent+"    ") + "\n" + after
	}
	after += "\n" + indent + "}"
	if r.End > 0 && endsLine(text[r.End-1]) {
		after += "\n"
	} else {
		after = "\n" + after
	}
	return []insertion{{offset: r.Start, text: before, origin: r.Start}, {offset: r.End, text: after, origin: r.Start}}
}

// under returns lines that come to then if each of the #if lines holds, and else to otherwise.
// They are nested, since a later one may make no sense unless the earlier ones hold.
func under(conditions []string, then, otherwise string) string {
	return strings.Join(conditions, "\n") + "\n#define POLYLOOP_SAME_CODE\n" + strings.Repeat("#endif\n", len(conditions)) +
		"#ifdef POLYLOOP_SAME_CODE\n#undef POLYLOOP_SAME_CODE\n" + then + "\n#else\n" + otherwise + "\n#endif\n"
}

// splice applies the insertions, those at one offset in the order given.
func splice(text []byte, insertions []insertion) []byte {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	newline := cmp.Or(string(regexp.MustCompile(`\r\n?|\n`).Find(text)), "\n")
	var out []byte
	copied := 0
	for _, in := range insertions {
		out = append(out, text[copied:in.offset]...)
		out = append(out, strings.ReplaceAll(in.text, "\n", newline)...)
		copied = in.offset + in.replaces
	}
	return append(out, text[copied:]...)
}
