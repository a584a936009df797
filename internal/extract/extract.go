// Package extract builds the polyhedral model of a region from its loop tree.
//
// Index arithmetic is read as arithmetic on unbounded integers. Whatever that takes for
// granted (no wrap-around, rows that hold their subscripts, loops that end) is collected
// as obligations, which become the model's assumption about the parameters.
package extract

import (
	"errors"
	"slices"
	"strconv"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/presburger"
)

// A region beyond these limits is refused.
const (
	MaxDepth      = 12     // nested loops
	MaxStatements = 256    // assignments, in the source and in the model
	MaxNodes      = 50_000 // statements and expression nodes in all
	MaxPieces     = 32     // cases of one index expression, condition or statement
)

// Region returns the model of src, or a *diag.Diagnostic that says why there is none.
func Region(src *loops.Region) (*model.Region, error) {
	if src.Refusal != nil {
		return nil, src.Refusal
	}
	if err := checkLimits(src); err != nil {
		return nil, err
	}
	x := newExtractor(src)
	err := presburger.Try(x.run)
	if limit, ok := errors.AsType[*presburger.LimitError](err); ok {
		return nil, diag.At(x.pos, "the index arithmetic is too complex to analyse: %v", limit).
			WithHint("simplify the bounds, conditions and subscripts")
	}
	if err != nil {
		return nil, err
	}
	return x.region, nil
}

type extractor struct {
	region *model.Region
	body   []loops.Stmt // the source without its temporaries
	spans  []span
	usage  usage
	pos    diag.Pos // of the statement in hand

	spent int                              // of the conditionBudget
	rows  map[*loops.For][]presburger.Expr // the lengths that sweeps are cut into, outermost first

	parameters
	findings
	statements []*statement
	hazards    []obligation // that the source does not panic
	settings   []setting    // of the counters that are live after the region, in textual order
}

// The findings of evaluating index expressions only grow, so that restoring a copy
// takes back those of an attempt that failed.
type findings struct {
	obligations []obligation
	narrow      []narrowIndex
	margins     []margin
	shortRows   []model.ShortRow
	unmet       *diag.Diagnostic // of the first requirement that has no margins
	shared      []*parameter     // the Shared scalars that indices read
	growth      float64          // the greatest weight of an index expression
}

func newExtractor(src *loops.Region) *extractor {
	body, spans := withoutInduction(inlineTemporaries(withExchangesAsChoices(src.Body)))
	x := &extractor{region: &model.Region{Source: src}, body: body, spans: spans, usage: survey(body), pos: src.Pos,
		rows: map[*loops.For][]presburger.Expr{}}
	x.parameters = newParameters(x.usage)
	return x
}

func (x *extractor) run() error {
	for _, step := range []func() error{x.findAccesses, x.assumeSpans, x.shapeNarrowIndices, x.shapeMargins, x.assume, x.avoidPanics} {
		if err := step(); err != nil {
			return err
		}
	}
	x.listParameters()
	x.listStatements()
	x.guessHints()
	return nil
}

// findAccesses finds the statements and the shapes of their arrays. It starts again whenever
// a shape calls for a sweep to be cut into rows.
func (x *extractor) findAccesses() error {
	for {
		x.findings, x.statements, x.settings = findings{}, nil, nil
		if err := x.block(x.body, x.entry()); err != nil {
			return err
		}
		if err := x.keepFinalCounters(); err != nil {
			return err
		}
		err := x.shapeArrays()
		cut, again := errors.AsType[*sweepError](err)
		if !again {
			return err
		}
		x.rows[cut.loop] = slices.Insert(x.rows[cut.loop], 0, cut.row)
	}
}

func (x *extractor) listStatements() {
	r := x.region
	for i, s := range x.statements {
		s.Name = "S" + strconv.Itoa(i)
		s.Value = s.Value.Rewrite(x.parameterValue)
		if s.Guard != nil {
			s.Guard = s.Guard.Rewrite(x.parameterValue)
		}
		markReadable(s.Statement)
		r.Statements = append(r.Statements, s.Statement)
		for _, access := range s.Accesses() {
			if !slices.Contains(r.Arrays, access.Array) {
				r.Arrays = append(r.Arrays, access.Array)
			}
		}
	}
	narrowTotals(r)
	for _, s := range r.Statements {
		s.Value = shrink(s.Value)
	}
}

// refuse returns a diagnostic at e, or at the statement in hand if e has no position.
func (x *extractor) refuse(e *loops.Expr, format string, args ...any) *diag.Diagnostic {
	return diag.At(x.position(e), format, args...)
}

func (x *extractor) position(e *loops.Expr) diag.Pos {
	if e.Pos.Line == 0 {
		return x.pos
	}
	return e.Pos
}
