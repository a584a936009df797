package plan

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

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
	p := newParser(diag.Pos{File: cmp.Or(file, "--plan"), Line: 1, Column: 1}, text)
	if file != "" && p.scanner.TokenText() != "version" {
		p.fail("a plan file begins with version(%d)", Version)
	}
	return p.document()
}

// ParseDirective reads a plan that stands in a source file at the given position.
func ParseDirective(pos diag.Pos, text string) (Plan, Settings, error) {
	p := newParser(pos, text)
	p.inSource = true
	document, err := p.document()
	if err != nil {
		return nil, Settings{}, err
	}
	return document.plans[RegionName{}], document.settings[RegionName{}], nil
}

// A parser stops at its first error: from then on it sees only the end of the text.
type parser struct {
	origin    diag.Pos // of the text
	text      string
	inSource  bool
	scanner   scanner.Scanner
	token     rune
	previous  rune
	region    RegionName // whose plan is being read
	err       *diag.Diagnostic
	misplaced bool // the clause in error is well formed
}

func newParser(origin diag.Pos, text string) *parser {
	p := &parser{origin: origin}
	if len(text) > maxText {
		p.failAt(diag.Pos{File: origin.File}, "the plan is longer than %d bytes", maxText)
		return p
	}
	// A plan may come from another system, or from a web page.
	p.text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u2212", "-").Replace(text)
	p.scanner.Init(strings.NewReader(p.text))
	p.scanner.Mode = scanner.ScanIdents | scanner.ScanInts
	p.scanner.IsIdentRune = func(c rune, i int) bool {
		return c == '_' || c == '$' || unicode.IsLetter(c) || i > 0 && unicode.IsDigit(c)
	}
	p.scanner.Error = func(*scanner.Scanner, string) {} // a bad character is reported where it is not expected
	p.next()
	return p
}

func (p *parser) document() (*Document, error) {
	document := &Document{plans: map[RegionName]Plan{}, settings: map[RegionName]Settings{}}
	for p.token != scanner.EOF {
		if !p.accept(';') {
			p.clause(document)
		}
	}
	if p.err != nil {
		return nil, p.err
	}
	return document, nil
}

// clause reads a step, a setting or a heading. If that fails, the error shows its form.
func (p *parser) clause(document *Document) {
	start, word := p.pos(), p.scanner.TokenText()
	if !p.accept(scanner.Ident) {
		p.fail("expected a step, found %q", word)
		return
	}
	verb, known := verbOf(word)
	switch {
	case !known:
		p.failAt(start, "there is no step %s", word)
		p.err.Hint = suggestion(word)
		return
	case verb.arguments != "":
		p.expect('(')
		p.arguments(document, start, verb.name)
		if p.previous == ',' {
			p.fail("expected a name")
		}
		p.expect(')')
	default:
		if p.accept('(') {
			p.expect(')')
		}
		p.arguments(document, start, verb.name)
	}
	if p.err != nil && !p.misplaced {
		p.err.Hint = "write " + verb.String()
	}
}

func (p *parser) arguments(document *Document, start diag.Pos, verb string) {
	settings := document.settings[p.region]
	switch verb {
	case "version":
		if version := p.count(); version > Version {
			p.misplace(start, "the plan has format version %d, but this polyloop reads only up to %d", version, Version)
		}
		return
	case "region":
		p.heading(document, start)
		return
	case "serial":
		settings.Serial = true
	case "reassociate":
		settings.Reassociate = true
	case "threshold":
		settings.Threshold = true
	default:
		if _, finished := document.plans[p.region].CutAuto(); finished {
			p.misplace(start, "auto must be the last step")
		}
		document.plans[p.region] = append(document.plans[p.region], p.step(start, verb))
	}
	document.settings[p.region] = settings
}

func (p *parser) heading(document *Document, start diag.Pos) {
	if p.inSource {
		p.misplace(start, "a plan in the source is for the loops below it, and names no region")
	}
	// The name of a Go method has punctuation.
	if p.region = (RegionName{strings.TrimSpace(p.upTo(",)")), 1}); p.region.Func == "" {
		p.fail("expected a name")
	}
	if p.accept(',') {
		p.region.Ordinal = int(p.count())
	}
	if _, known := document.plans[p.region]; known {
		p.misplace(start, "%v has two plans", p.region)
	}
	document.plans[p.region], document.regions = nil, append(document.regions, p.region)
}

// upTo returns the text before the next unnested stop character.
func (p *parser) upTo(stops string) string {
	from := p.scanner.Offset
	for depth := 0; p.token != scanner.EOF && (depth > 0 || !strings.ContainsRune(stops, p.token)); p.next() {
		switch p.token {
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	return withoutComments(p.text[from:max(from, p.scanner.Offset)])
}

// formula hands the text up to a stop character to one of presburger's parsers.
func formula[T any](p *parser, stops string, parse func(string) (T, error)) T {
	start := p.pos()
	value, err := parse(p.upTo(stops))
	if syntax, found := errors.AsType[*presburger.SyntaxError](err); found {
		p.failAt(start.Advance(syntax.Line, syntax.Column), "%s", syntax.Reason)
	} else if err != nil {
		p.failAt(start, "%v", err)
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
	if !p.scanner.IsValid() { // the text is empty
		return diag.Pos{File: p.origin.File}
	}
	return p.origin.Advance(p.scanner.Line, p.scanner.Column)
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.pos(), format, args...) }

func (p *parser) failAt(pos diag.Pos, format string, args ...any) {
	if p.err == nil {
		p.err, p.token = diag.At(pos, format, args...), scanner.EOF
	}
}

// misplace rejects a clause for another reason than its form.
func (p *parser) misplace(pos diag.Pos, format string, args ...any) {
	p.misplaced = p.err == nil
	p.failAt(pos, format, args...)
}
