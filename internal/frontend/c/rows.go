package c

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"polyloop/internal/loops"
)

// The rows of double **a are read as one array of two dimensions. It starts at a row that the
// region is sure to touch, and a second such row gives the stride. That is a guess, which
// the run-time checks confirm for every row.

const rowsHint = "use one block of memory, as a[i*n + j] or through double (*a)[n]"

// rowTable translates a variable or field that is, or points to, an array of pointers.
func (t *translator) rowTable(e cc.ExpressionNode, p path) pointer {
	row := elementOf(p.typ)
	if row.Kind() != cc.Ptr || basicName(elementOf(row)) == "" {
		refuse(t.pos(e), rowsHint, "%s is an array of pointers, but not a list of rows of numbers", p.text)
	}
	return startOf(t.input(p.text, func() *loops.Var {
		t.notePointer(e, p)
		name := asciiName(p.text)
		v := &loops.Var{Name: name, Type: t.scalarType(e, elementOf(row)), Rank: 2, Pos: t.pos(e),
			Extents: []*loops.Var{{Name: name + "_stride", Type: loops.Index, Pos: t.pos(e)}},
			Rows:    &loops.Var{Name: name + "_rows", Type: loops.Uint64, Rank: 1, Pos: t.pos(e), LiveOut: true}}
		t.pinType(p.text+"[0][0]", elementOf(row))
		t.pin("POLYLOOP_IS(%[1]s[0], __typeof__(%[1]s[0][0]) *)", p.text)
		t.outside = append(t.outside, outsider{v, p})
		return v
	}))
}

// A sighting is a row that a probe found.
type sighting struct {
	probe
	row  *loops.Expr // an Index
	text string
}

// joinRows gives each array of rows in body its start and its stride.
func (t *translator) joinRows(body []loops.Stmt) {
	for _, v := range t.outside {
		if v.Rows == nil || !mentions(body, v.Var) {
			continue
		}
		certain := t.sightings(body, v.Var, nil)
		if len(certain) == 0 {
			refuse(v.Pos, rowsHint, "%s is an array of pointers, and no row is sure to be used in the first iteration", v.Source)
		}
		first := certain[0]
		first.pinEntered()
		v.Extents[0].Source = t.stride(body, v.Var, certain)
		v.Rows.Source, v.Source = fmt.Sprintf("%s + %s", v.Source, first.text), t.opaqueRow(v.Source, first.text)
		countRowsFrom(body, v.Var, first.row)
	}
}

func (t *translator) sightings(body []loops.Stmt, array *loops.Var, second *loops.For) []sighting {
	var all []sighting
	t.newProbe(body, second).visit(body, func(p probe, element *loops.Expr) {
		if element.Var != array {
			return
		}
		row := convert(p.now(element.Args[0]), loops.Index)
		if value, constant := evaluate(row); constant {
			row = loops.Int(loops.Index, value)
		}
		if text, ok := p.spell(row, true); ok {
			all = append(all, sighting{p, row, text})
		}
	})
	return all
}

// stride returns, as C, the distance in elements between the rows of array.
func (t *translator) stride(body []loops.Stmt, array *loops.Var, certain []sighting) string {
	first := certain[0]
	var others []sighting
	for _, loop := range first.around {
		others = append(others, t.sightings(body, array, loop)...)
	}
	others = append(others, certain...)
	i := slices.IndexFunc(others, func(s sighting) bool { return !s.row.Same(first.row) })
	if i < 0 {
		if usesSeveralRows(body, array) {
			refuse(array.Pos, rowsHint, "%s is an array of pointers, and no second row is sure to be used", array.Source)
		}
		return "(__INT64_TYPE__)1 << 36" // longer than any row
	}
	second := others[i]
	second.pinEntered()
	if second.row.Op != loops.Const || first.row.Op != loops.Const {
		t.pin("%s != %s", second.text, first.text)
	}
	return fmt.Sprintf("(__INT64_TYPE__)((__UINTPTR_TYPE__)%[1]s[%[2]s] - (__UINTPTR_TYPE__)%[1]s[%[3]s]) / %[4]d / (%[2]s - %[3]s)",
		array.Source, second.text, first.text, array.Type.Size())
}

func usesSeveralRows(body []loops.Stmt, array *loops.Var) bool {
	var first *loops.Expr
	several := false
	loops.WalkExprs(body, func(e *loops.Expr) {
		if e.Var == array && first == nil {
			first = e.Args[0]
		}
		several = several || e.Var == array && !e.Args[0].Same(first)
	})
	return several
}

// opaqueRow returns a row pointer of which the compiler cannot tell where it came from. It would
// otherwise conclude that a kernel leaves alone the rows that were allocated apart from this one.
func (t *translator) opaqueRow(table, row string) string {
	name := "polyloop_row"
	for len(t.history.definitions[name]) > 0 || strings.Contains(table+row, name) {
		name += "_"
	}
	return fmt.Sprintf(`__extension__({ const void *%[1]s = %[2]s[%[3]s]; __asm__ __volatile__("" : "+r"(%[1]s) : "r"(%[2]s + 0) : "memory"); %[1]s; })`,
		name, table, row)
}

// countRowsFrom makes the given row the array's first.
func countRowsFrom(body []loops.Stmt, array *loops.Var, first *loops.Expr) {
	if first.Same(loops.Int(loops.Index, 0)) {
		return
	}
	var shift func(*loops.Expr) *loops.Expr
	shift = func(e *loops.Expr) *loops.Expr {
		if e.Var != array {
			return nil
		}
		return e.With(loops.Apply(loops.Sub, convert(e.Args[0].Rewrite(shift), loops.Index), first), e.Args[1].Rewrite(shift))
	}
	rewriteBody(body, shift)
}
