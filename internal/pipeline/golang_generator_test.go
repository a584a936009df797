package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A goWriter makes one random function with the signature that testdata/golang/driver.go calls.
// T stands for its type of number until the end.
type goWriter struct {
	*rand.Rand
	strings.Builder
	typ      string
	counters []goCounter
	rows     []string // slices that are in scope
	scalars  []string // variables of type T, likewise
	names    int
}

// A goCounter is an index that stays below a size.
type goCounter struct{ name, size string }

func randomGoFunction(seed uint64) string {
	w := &goWriter{Rand: rand.New(rand.NewPCG(seed, 3))}
	w.typ = w.oneOf("float64", "float64", "float32", "float32", "int32", "int", "uint8", "int16", "uint32", "int8", "uint64", "level")
	w.line("//polyloop:optimize F%d", seed)
	w.line("func f%d(n, m, k int, flag bool, a, b, c []T, g, h [][]T, u []uint8, s *state[T]) (r T) {", seed)
	w.line("cell := func(i, j int) T { return h[i][j] }\n_ = cell")
	steps := w.IntN(8) == 0
	if steps {
		w.line("for range 2 {")
	}
	for range 1 + w.IntN(2) {
		w.loop(1 + w.IntN(3))
	}
	if steps {
		w.line("%s\n}", w.oneOf("a, c = c, a", "g, h = h, g", "r++"))
	}
	w.line("return r\n}\nfunc init() { compare(\"f%[1]d\", %[1]d*100, f%[1]d, F%[1]d) }\n", seed)
	return strings.ReplaceAll(w.String(), "T", w.typ)
}

// goPreamble has what random functions use besides the driver.
const goPreamble = `package main

import "math"

type level uint16

var _ = math.Pi

func clamp(i, low, high int) int {
	if i < low {
		return low
	}
	return min(i, high)
}

func checked[E number](s []E, i, size int) E {
	if i < 0 || i >= size {
		panic("not in the size")
	}
	return s[i]
}

func total[E number](s []E) (sum E) {
	for _, v := range s {
		sum += v
	}
	return sum
}

func larger[E number](x, y E) E {
	if x > y {
		x, y = y, x
	}
	return y
}
`

func (w *goWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *goWriter) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *goWriter) fresh(base string) string {
	w.names++
	return fmt.Sprint(base, w.names)
}

func (w *goWriter) counter() goCounter {
	if w.IntN(2) == 0 {
		return w.counters[len(w.counters)-1]
	}
	return w.counters[w.IntN(len(w.counters))]
}

func (w *goWriter) loop(depth int) {
	outer := *w
	defer func() { w.counters, w.rows, w.scalars = outer.counters, outer.rows, outer.scalars }()
	ending := w.header()
	if w.IntN(4) == 0 {
		row, i := w.fresh("row"), w.counter().name
		w.line("%s := %s\n_ = %[1]s", row, w.oneOf("g["+i+"]", "h["+i+"][1:]", "a["+i+"*m:]", "b["+i+"*m : ("+i+"+1)*m]", "c["+i+"*m:][:m]"))
		w.rows = append(slices.Clip(w.rows), row)
	}
	if depth == 1 && ending == "" && w.IntN(10) == 0 {
		w.line("if %s {\ncontinue\n}", w.condition())
	}
	sum := ""
	if w.IntN(3) == 0 {
		sum = w.fresh("t")
		w.line("%s := T(%s)", sum, w.oneOf("0", w.value(1)))
		w.scalars = append(slices.Clip(w.scalars), sum)
	}
	if depth == 1 || w.IntN(5) == 0 {
		w.statement()
	}
	if depth > 1 {
		w.loop(depth - 1)
	}
	if sum != "" {
		w.line("%s = %s", w.element("c"), sum)
	}
	w.line("%s}", ending)
}

// header opens a loop, and returns what must end its body.
func (w *goWriter) header() (ending string) {
	i, size := w.fresh("i"), w.oneOf("n", "m", "m", "k")
	index, start := i, "0"
	if len(w.counters) > 0 && w.IntN(5) == 0 {
		start = w.counter().name
	}
	switch w.IntN(14) {
	case 0, 1:
		w.line("for %s := range %s {", i, w.oneOf(size, size, "s.size", "5"))
	case 2:
		value := w.fresh("v")
		w.line("for %s, %s := range %s {\n_ = %[2]s", i, value, w.oneOf(slices.Concat(w.rows, []string{"b[:" + size + "]", "h[0]"})...))
		w.scalars = append(slices.Clip(w.scalars), value)
	case 3:
		w.line("for %s := %s - 1; %[1]s >= %[3]s; %[1]s-- {", i, size, start)
	case 4:
		w.line("for %s := %s; %[1]s < %[3]s; %[1]s += %[4]s {", i, start, size, w.oneOf("2", "3", "max(k, 1)", "s.size + 1"))
	case 5:
		narrow := w.oneOf("int32", "uint", "uint8", "int8", "uint32")
		w.line("for %s := %s(0); %[1]s < %[2]s(max(%[3]s, 0)); %[1]s++ {", i, narrow, size)
		index = "int(" + i + ")"
	case 6:
		index = w.fresh("p")
		w.line("for %s, %s := 0, %s; %[1]s < %[4]s; %[1]s, %[2]s = %[1]s+1, %[2]s+1 {", i, index, start, size)
	case 7:
		index = w.fresh("p")
		w.line("%s := 0\nfor %s := 1; %[2]s <= %[3]s; %[2]s++ {", index, i, size)
		ending = index + w.oneOf("++", "++", " += 2") + "\n"
	default:
		w.line("for %s := %s; %[1]s < %[3]s; %[1]s++ {", i, w.oneOf(start, start, "1"), w.oneOf(size, size, size+"-1"))
	}
	w.line("_ = %s", index)
	w.counters = append(slices.Clip(w.counters), goCounter{index, size})
	return ending
}

func (w *goWriter) index(c goCounter) string {
	switch w.IntN(24) {
	case 0, 1, 2:
		return "(" + c.name + "+1)"
	case 3:
		return w.oneOf("("+c.name+"-1)", "("+c.size+"-1-"+c.name+")", "("+c.name+"/2)", "0", "("+c.name+">>1)")
	case 4:
		return "clamp(" + c.name + "-1, 0, " + c.size + "-1)"
	}
	return c.name
}

func (w *goWriter) element(flat ...string) string {
	row, column := w.counters[w.IntN(len(w.counters))], w.counter()
	switch choice := w.IntN(10); {
	case choice < 2 && len(w.rows) > 0:
		return w.oneOf(w.rows...) + "[" + w.index(column) + "]"
	case choice < 3:
		return map[bool]string{true: "g", false: "h"}[flat[0] == "c"] + "[" + w.index(row) + "][" + w.index(column) + "]"
	case choice < 5 || row == column:
		return w.oneOf(flat...) + "[" + w.index(column) + "]"
	}
	return fmt.Sprintf("%s[%s*%s+%s]", w.oneOf(flat...), w.index(row), column.size, w.index(column))
}

func (w *goWriter) statement() {
	target := w.element("c", "c", "c", "a", "s.data")
	if w.IntN(3) == 0 {
		target = w.oneOf(slices.Concat(w.scalars, w.scalars, []string{"r", "s.total"})...)
	}
	switch w.IntN(14) {
	case 5:
		w.line("%s += total(%s[%s:][:%s])", target, w.oneOf("a", "b"), w.counter().name, w.oneOf("k", "3"))
	case 6:
		pair := w.fresh("pair")
		w.line("%s := [2]T{%s}\nfor e := range %[1]s {\n%[1]s[e] += %[1]s[1-e] + b[%[3]s+e]\n}", pair, w.value(1), w.counter().name)
		w.line("%s -= %s[1]", target, pair)
	case 0:
		w.line("if %s {\n%s = %s\n}", w.condition(), target, w.value(2))
	case 1:
		w.line("if %s {\n%s = %s\n} else {\n%s += %s\n}", w.condition(), target, w.value(1), w.oneOf(target, w.element("c")), w.value(1))
	case 2:
		w.line("%s, %s = %[2]s, %[1]s", target, w.element("a"))
	case 3:
		w.line("%s = %s(%[1]s, %[3]s)", target, w.oneOf("min", "max"), w.value(1))
	case 4:
		w.line("switch {\ncase %s:\n%s++\ncase %s:\ndefault:\n%[2]s -= %[4]s\n}", w.condition(), target, w.condition(), w.value(1))
	default:
		w.line("%s %s %s", target, w.oneOf("=", "+=", "+=", "-="), w.value(2))
	}
}

func (w *goWriter) condition() string {
	c := w.counter()
	return w.oneOf("flag", "!flag", c.name+" > 0", c.name+"%2 == 0", c.name+" < "+w.counter().name, w.operand()+" > "+w.operand(),
		c.name+" > 0 && b["+c.name+"-1] < "+w.operand(), "u["+c.name+"] < 99 || flag")
}

func (w *goWriter) operand() string {
	if w.IntN(4) == 0 {
		return w.oneOf(slices.Concat(w.scalars, []string{"s.scale", "T(" + w.counter().name + ")", "T(u[" + w.counter().name + "])"})...)
	}
	if c := w.counter(); w.IntN(12) == 0 {
		return w.oneOf("checked(b, "+w.index(c)+", "+w.oneOf(c.size, "n")+")", "cell("+w.counter().name+", "+w.index(c)+")")
	}
	return w.element("a", "b", "b", "b", "c")
}

// value converts each product, which keeps the compiler from fusing it on any machine.
func (w *goWriter) value(depth int) string {
	if depth == 0 || w.IntN(5) == 0 {
		return w.operand()
	}
	forms := []string{"(X + Y)", "(X - Y)", "T(X * Y)", "T(X * Y)", "T(X * 3)", "min(X, Y)", "max(X, Y, 1)", "larger(X, Y)", "(-X)"}
	if strings.HasPrefix(w.typ, "float") {
		forms = append(forms, "(X / Y)", "T(math.Sqrt(float64(X)))", "T(math.Abs(float64(X)))", "T(math.Max(float64(X), float64(Y)))",
			"T(math.Floor(float64(X)))", "T(math.Exp(float64(X)))")
	} else {
		forms = append(forms, "(X / 3)", "(X % T(k))", "(X &^ Y)", "(X ^ Y)", "(X >> 3)", "(X << k)", "(X >> u["+w.counter().name+"])",
			"(X << "+w.counter().name+")", "T((int(X) + int(Y)) / 2)")
	}
	return strings.NewReplacer("X", w.value(depth-1), "Y", w.value(depth-1)).Replace(w.oneOf(forms...))
}
