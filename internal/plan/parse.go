package plan

import (
	"cmp"
	"strconv"
	"strings"
	"text/scanner"

	"polyloop/internal/diag"
	"polyloop/presburger"
)

// Limits on what a plan may say.
const (
	maxText   = 1 << 20
	maxNumber = 1 << 20
)

// Parse reads a plan text. If file is not empty it names the file that the text came
// from, which must then begin with its format version.
func Parse(file, text string) (*Document, error) {
	p := &parser{file: cmp.Or(file, "--plan")}
	if len(text) > maxText {
		return nil, diag.At(diag.Pos{File: p.file}, "the plan is longer than %d bytes", maxText)
	}
	// A plan may come from another system, or from a web page.
	p.text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	p.scanner.Init(strings.NewReader(p.text))
	p.scanner.Mode = scanner.ScanIdents | scanner.ScanInts
	p.scanner.Error = func(*scanner.Scanner, string) {} // a bad character is reported where it is not expected
	p.next()
	if file != "" && p.scanner.TokenText() != "version" {
		p.fail("a plan file begins with version(%d)", Version)
	}
	document := &Document{plans: map[RegionName]Plan{}}
	for p.err == nil && p.token != scanner.EOF {
		if !p.accept(';') {
			p.clause(document)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return document, nil
}

// A parser stops at its first error: from then on it sees only the end of the text.
type parser struct {
	file, text string
	scanner    scanner.Scanner
	token      rune
	previous   rune
	region     RegionName // whose plan is being read
	err        *diag.Diagnostic
}

func (p *parser) clause(document *Document) {
	start := p.pos()
	verb := p.name()
	p.expect('(')
	switch verb {
	case "version":
		if version := p.count(); version > Version {
			p.failAt(start, "the plan has format version %d, but this polyloop reads only up to %d", version, Version)
		}
	case "region":
		p.region = RegionName{p.name(), 1}
		if p.accept(',') {
			p.region.Ordinal = int(p.count())
		}
		if _, known := document.plans[p.region]; known {
			p.failAt(start, "%v has two plans", p.region)
		}
		document.plans[p.region], document.regions = nil, append(document.regions, p.region)
	default:
		document.plans[p.region] = append(document.plans[p.region], p.step(start, verb))
	}
	if p.previous == ',' {
		p.fail("expected a name")
	}
	p.expect(')')
}

func (p *parser) step(start diag.Pos, verb string) Step {
	switch verb {
	case "interchange":
		return Interchange{p.loops(2)}
	case "permute":
		return Permute{p.loops(anyNumber)}
	case "reverse":
		return Reverse{p.loops(1)}
	case "skew":
		return Skew{p.loops(2), p.then().number()}
	case "shift":
		return Shift{p.loops(1), p.then().number()}
	case "unimodular":
		s := Unimodular{Matrix: bracketed(p, func() []int64 { return bracketed(p, p.number) })}
		if p.accept(',') {
			s.Loops = p.loops(anyNumber)
		}
		return s
	case "schedule":
		return Schedule{p.loops(1), bracketed(p.then(), p.name), trailing(p, p.placement)}
	case "distribute":
		return Distribute{p.loops(1), trailing(p, func() []string { return bracketed(p, p.name) })}
	case "fuse":
		return Fuse{p.loops(1), p.then().loops(1)}
	case "split":
		return Split{p.name(), formula(p.then(), ")", presburger.ParseCondition)}
	case "tile":
		s := Tile{Loops: p.loops(anyNumber)}
		if p.previous != ',' {
			p.expect(',')
		}
		s.Sizes = separated(p, p.count)
		if len(s.Sizes) != len(s.Loops.Names) {
			p.failAt(start, "tile needs one size for each loop")
		}
		return s
	case "wavefront":
		return Wavefront{p.loops(2)}
	case "parallel":
		return Parallel{p.loops(anyNumber)}
	case "unroll":
		return Unroll{p.loops(1), p.then().count()}
	case "jam":
		return Jam{p.loops(1), p.then().count()}
	case "accumulators":
		return Accumulators{p.loops(1), p.then().count()}
	case "vectorise":
		return Vectorise{p.loops(1), p.then().count()}
	case "pack":
		return Pack{p.loops(1), p.then().operand()}
	case "expand":
		return Expand{p.name(), p.then().loops(1)}
	case "contract":
		return Contract{p.name(), p.then().name()}
	}
	p.failAt(start, "there is no step %s", verb)
	return nil
}

const anyNumber = -1

// loops reads the given number of loop names. With anyNumber it reads as many as there
// are, and the comma after them.
func (p *parser) loops(count int) Loops {
	var l Loops
	for {
		start, name := p.pos(), p.name()
		if p.accept('.') {
			if l.Statement != "" && l.Statement != name {
				p.failAt(start, "these loops must be around one statement, %s or %s", l.Statement, name)
			}
			l.Statement, name = name, p.name()
		}
		l.Names = append(l.Names, name)
		switch {
		case len(l.Names) == count:
			return l
		case count != anyNumber:
			p.then()
		case !p.accept(',') || p.token != scanner.Ident:
			return l
		}
	}
}

func (p *parser) placement() Placement {
	statement := p.name()
	p.expect(':')
	return Placement{statement, bracketed(p, p.expr)}
}

func (p *parser) operand() Operand {
	o := Operand{Array: p.name()}
	for p.token == '[' {
		o.Subscripts = append(o.Subscripts, bracketed(p, p.expr)...)
	}
	return o
}

func (p *parser) expr() presburger.Expr { return formula(p, ",]", presburger.ParseExpr) }

// formula hands the text up to the next unnested stop character to one of presburger's parsers.
func formula[T any](p *parser, stops string, parse func(string) (T, error)) T {
	start, from := p.pos(), p.scanner.Offset
	for depth := 0; p.token != scanner.EOF && (depth > 0 || !strings.ContainsRune(stops, p.token)); p.next() {
		switch p.token {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	value, err := parse(withoutComments(p.text[from:max(from, p.scanner.Offset)]))
	if err != nil {
		p.failAt(start, "in this formula: %v", err)
	}
	return value
}

func withoutComments(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(line, "#")
	}
	return strings.Join(lines, "\n")
}

func bracketed[T any](p *parser, item func() T) []T {
	p.expect('[')
	items := separated(p, item)
	p.expect(']')
	return items
}

// separated reads one or more items with commas between them.
func separated[T any](p *parser, item func() T) []T {
	return append([]T{item()}, trailing(p, item)...)
}

// trailing reads items for as long as a comma announces one.
func trailing[T any](p *parser, item func() T) []T {
	var items []T
	for p.accept(',') {
		items = append(items, item())
	}
	return items
}

func (p *parser) name() string {
	text := p.scanner.TokenText()
	if !p.accept(scanner.Ident) {
		p.fail("expected a name")
	}
	return text
}

func (p *parser) number() int64 {
	sign := int64(1)
	if p.accept('-') {
		sign = -1
	}
	value, err := strconv.ParseInt(p.scanner.TokenText(), 10, 64)
	if err != nil || value > maxNumber {
		p.fail("expected a number up to %d", maxNumber)
	}
	p.next()
	return sign * value
}

func (p *parser) count() int64 {
	start, value := p.pos(), p.number()
	if value < 1 {
		p.failAt(start, "expected a positive number")
	}
	return value
}

// then reads the comma between two arguments.
func (p *parser) then() *parser {
	p.expect(',')
	return p
}

func (p *parser) expect(token rune) {
	if !p.accept(token) {
		p.fail("expected %q", token)
	}
}

func (p *parser) accept(token rune) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) next() {
	if p.err != nil {
		return
	}
	p.previous = p.token
	for p.token = p.scanner.Scan(); p.token == '#'; p.token = p.scanner.Scan() {
		for c := p.scanner.Next(); c != '\n' && c != scanner.EOF; {
			c = p.scanner.Next()
		}
	}
}

func (p *parser) pos() diag.Pos {
	return diag.Pos{File: p.file, Line: p.scanner.Line, Column: p.scanner.Column}
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.pos(), format, args...) }

func (p *parser) failAt(pos diag.Pos, format string, args ...any) {
	if p.err == nil {
		p.err, p.token = diag.At(pos, format, args...), scanner.EOF
	}
}
