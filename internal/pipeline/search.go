package pipeline

import (
	"errors"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/model"
	"polyloop/internal/plan"
)

// A search looks for the largest pieces of code that can be optimised. It takes the longest
// runs of neighbouring nests that each have a model. If a run is refused it tries the halves,
// and if a single nest is, the nests inside it.
type search struct {
	*reservation
	opts    Options
	plans   *plan.Document
	models  map[*loops.Nest]*model.Region // of single nests that wait for a plan
	failure *diag.Diagnostic              // of the first plan of the user's that failed
}

func newSearch(file *loops.File, plans *plan.Document, opts Options) (*search, error) {
	written, err := readDirectives(file)
	if err != nil {
		return nil, err
	}
	reserved, err := reserve(file, plans.Regions(), written)
	return &search{reservation: reserved, opts: opts, plans: plans, models: map[*loops.Nest]*model.Region{}}, err
}

func (s *search) wants(function string) bool { return s.opts.Func == "" || function == s.opts.Func }

// marked optimises a marked region, or else the nests in it.
func (s *search) marked(source *loops.Region) Outcome {
	name := s.regions[source]
	outcome := Outcome{Pos: source.Pos, Name: name, Func: source.Func}
	asked := s.ofRegion[source].overriddenBy(s.plans, name)
	if s.holdsAny(source.Nests) {
		outcome.Refusal, outcome.Divided = diag.At(source.Pos, "nests in the region have plans of their own"), true
		outcome.Nests = s.nests(source.Nests)
		return outcome
	}
	var fast *FastPath
	var err error
	if outcome.Model, err = modelOf(source); err == nil {
		fast, err = optimiseModel(outcome.Model, asked, s.opts)
	}
	outcome.record(source, fast, err)
	outcome.Divided = err != nil && hasDirectiveAt(source.Nests, outcome.Refusal.Pos)
	switch {
	case err == nil:
	case asked.planned && (!asked.general || !outcome.Divided):
		s.fail(outcome)
	case isOneNest(source):
		outcome.Nests = s.nests(source.Nests[0].Inner)
	default:
		outcome.Nests = s.nests(source.Nests)
	}
	return outcome
}

// hasDirectiveAt reports whether pos is that of a directive which one of the nests can keep.
func hasDirectiveAt(nests []*loops.Nest, pos diag.Pos) bool {
	return pos.Line > 0 && slices.ContainsFunc(nests, func(n *loops.Nest) bool { return n.Parallel == pos || hasDirectiveAt(n.Inner, pos) })
}

func isOneNest(source *loops.Region) bool {
	if len(source.Body) != 1 || len(source.Nests) != 1 {
		return false
	}
	loop, ok := source.Body[0].(*loops.For)
	return ok && loop.Pos == source.Nests[0].Pos
}

// nests optimises what it can in a list of nests.
func (s *search) nests(nests []*loops.Nest) []Outcome {
	var outcomes []Outcome
	var pending run
	flush := func() { outcomes, pending = append(outcomes, s.largest(pending)...), nil }
	for i := 0; i < len(nests) && s.failure == nil; i++ {
		n := nests[i]
		if !n.Adjoins || len(pending) == maxRun || s.holds[n] {
			flush()
		}
		if named := s.runs[n]; named != nil {
			outcome := s.attempt(named)
			s.fail(outcome)
			outcomes, i = append(outcomes, outcome), i+len(named)-1
		} else if s.holds[n] {
			outcomes = append(outcomes, s.nests(n.Inner)...)
		} else if refusal := s.prepare(n); refusal != nil {
			flush()
			outcomes = append(append(outcomes, *refusal), s.nests(n.Inner)...)
		} else {
			pending = append(pending, n)
		}
	}
	flush()
	return outcomes
}

// prepare models a nest, or says why it cannot.
func (s *search) prepare(n *loops.Nest) *Outcome {
	source := n.ReadThrough(n)
	region, err := modelOf(source)
	if err != nil {
		return &Outcome{Pos: n.Pos, Name: s.name(run{n}), Func: n.Func, Refusal: diagnose(err, source)}
	}
	s.models[n] = region
	return nil
}

// largest optimises a run, or else its parts.
func (s *search) largest(nests run) []Outcome {
	if len(nests) == 0 || s.failure != nil {
		return nil
	}
	outcome := s.attempt(nests)
	switch {
	case outcome.Refusal == nil:
		for _, n := range nests {
			delete(s.models, n)
		}
		return []Outcome{outcome}
	case len(nests) > 1:
		return append(s.largest(nests[:len(nests)/2]), s.largest(nests[len(nests)/2:])...)
	}
	return append([]Outcome{outcome}, s.nests(nests[0].Inner)...)
}

// attempt optimises a run as one region. Once it has a model, a plan of the user's must work.
func (s *search) attempt(nests run) Outcome {
	first := nests[0]
	outcome := Outcome{Pos: first.Pos, Name: s.name(nests), Func: first.Func}
	region := s.models[first]
	if region == nil || len(nests) > 1 {
		source := nests.read()
		var err error
		if region, err = modelOf(source); err != nil {
			outcome.record(source, nil, err)
			return outcome
		}
	}
	asked := s.ofNest[first].overriddenBy(s.plans, outcome.Name)
	outcome.Model = region
	fast, err := optimiseModel(region, asked, s.opts)
	if err == nil && !asked.planned && first.Parallel.Line > 0 && !loops.HasThreads(fast.Kernel.Body...) {
		err = diag.At(first.Parallel, "the loop runs on threads, and its fast path would not")
	}
	if outcome.record(region.Source, fast, err); asked.planned {
		s.fail(outcome)
	}
	return outcome
}

func (o *Outcome) record(source *loops.Region, fast *FastPath, err error) {
	if err != nil {
		o.Refusal = diagnose(err, source)
		_, o.NoGain = errors.AsType[noGain](err)
		return
	}
	o.FastPath = fast
}

// fail makes a refusal, if there is one, the error of the whole file.
func (s *search) fail(outcome Outcome) {
	if s.failure == nil {
		s.failure = outcome.Refusal
	}
}
