package loops

import (
	"maps"
	"slices"

	"polyloop/internal/diag"
)

// maxPeriod bounds the copies that Unswap makes of a loop's body.
const maxPeriod = 4

// A Rebind makes each of Targets stand for what its Source does, all at once. They are arrays, and
// their lengths. A Var without a Source only holds one for a later Rebind.
// A front end removes it with Unswap.
type Rebind struct {
	Targets, Sources []*Var
	Pos              diag.Pos
}

func (*Rebind) isStmt() {}

// A Rotation is what a loop did to its variables before Unswap: the Rebind, Trips times over.
// Period times change nothing. Trips is negative, or 0, if the loop does not run.
type Rotation struct {
	Rebind
	Trips  *Expr
	Period int64
}

// Unswap turns a loop that swaps buffers into one that alternates between them:
//
//	for t := range steps {          for t := range steps {
//	  sweep(a, b)              =>     if t%2 == 0 { sweep(a, b) } else { sweep(b, a) }
//	  a, b = b, a                   }
//	}
//
// The variables then keep their first values, so the front end must see to the Rotation if
// they are read later. That is nil if body has no Rebind.
func Unswap(body []Stmt) ([]Stmt, *Rotation, *diag.Diagnostic) {
	rebinds := rebindsIn(body)
	if len(rebinds) == 0 {
		return body, nil, nil
	}
	refuse := func(why, hint string) ([]Stmt, *Rotation, *diag.Diagnostic) {
		return nil, nil, diag.At(rebinds[0].Pos, "%s", why).WithHint("%s", hint)
	}
	at := slices.IndexFunc(body, func(s Stmt) bool {
		loop, ok := s.(*For)
		return ok && !slices.ContainsFunc(rebinds, func(r *Rebind) bool { return !slices.Contains(loop.Body, Stmt(r)) })
	})
	if at < 0 {
		return refuse("the buffers are not swapped once in each iteration of one outermost loop", "swap them directly in the body of that loop")
	}
	loop, rotation := *body[at].(*For), rotationOf(rebinds)
	if rotation == nil {
		return refuse("the assignments do not just swap or rotate a few buffers", "let each variable take the buffer of another")
	}
	if loads(body[at+1:], rotation.Targets) {
		return refuse("the buffers are used again after the loop that swaps them", "end the region with that loop")
	}
	// As in while (steps--). Trips is spelled for after the kernel, which must not have changed the counter.
	if v := loop.Counter; v.Source != "" && !v.LiveOut && !v.Shared && CountStores(body)[v] == 1 {
		loop.Init = loop.Init.Replace(Ref(v), v.FirstValue())
	}
	changing := slices.AppendSeq(slices.Clone(rotation.Targets), maps.Keys(CountStores(body[at:at+1])))
	if rotation.Trips = loop.Trips(); rotation.Trips == nil || loads([]Stmt{&Declare{Value: rotation.Trips}}, changing) {
		return refuse("the loop that swaps buffers has no fixed start and end", "write it with a counter of its own, and < or >")
	}
	loop.Body = alternate(loop.Body, loop.Done(), rotation.Period)
	return slices.Concat(body[:at], []Stmt{&loop}, body[at+1:]), rotation, nil
}

func rebindsIn(body []Stmt) []*Rebind {
	var rebinds []*Rebind
	Walk(body, func(s Stmt) {
		if r, ok := s.(*Rebind); ok {
			rebinds = append(rebinds, r)
		}
	})
	return rebinds
}

func loads(body []Stmt, vars []*Var) bool {
	found := false
	WalkExprs(body, func(e *Expr) { found = found || e.Op == Load && slices.Contains(vars, e.Var) })
	return found
}

// A binding says what the variables stand for. One that it lacks stands for itself.
type binding map[*Var]*Var

func (b binding) of(v *Var) *Var {
	if bound := b[v]; bound != nil {
		return bound
	}
	return v
}

func (b binding) apply(r *Rebind) {
	before := maps.Clone(b)
	for i, target := range r.Targets {
		b[target] = before.of(r.Sources[i])
	}
}

// rotationOf returns the joint effect of some Rebinds, or nil unless it has a short period.
func rotationOf(rebinds []*Rebind) *Rotation {
	rotation, once := &Rotation{Rebind: Rebind{Pos: rebinds[0].Pos}}, binding{}
	for _, r := range rebinds {
		once.apply(r)
		for _, v := range r.Targets {
			if v.Source != "" && !slices.Contains(rotation.Targets, v) {
				rotation.Targets = append(rotation.Targets, v)
			}
		}
	}
	for _, v := range rotation.Targets {
		source := once[v]
		if !slices.Contains(rotation.Targets, source) || source.Type != v.Type || source.Rank != v.Rank || (source.Rows == nil) != (v.Rows == nil) {
			return nil
		}
		rotation.Sources = append(rotation.Sources, source)
	}
	for now := (binding{}); rotation.Period < maxPeriod; {
		now.apply(&rotation.Rebind)
		if rotation.Period++; !slices.ContainsFunc(rotation.Targets, func(v *Var) bool { return now[v] != v }) {
			return rotation
		}
	}
	return nil
}

// alternate returns statements that choose, by the iterations that are done, among a copy of body for each phase.
func alternate(body []Stmt, done *Expr, period int64) []Stmt {
	phases, now := make([][]Stmt, period), binding{}
	for phase := range phases {
		for _, s := range body {
			if r, ok := s.(*Rebind); ok {
				now.apply(r)
			} else {
				phases[phase] = append(phases[phase], now.copyOf(s))
			}
		}
	}
	choice := phases[period-1]
	for phase := period - 2; phase >= 0; phase-- {
		due := Apply(Equal, Apply(Rem, done, Int(Index, period)), Int(Index, phase))
		choice = []Stmt{&If{Cond: due, Then: phases[phase], Else: choice, Pos: rebindsIn(body)[0].Pos}}
	}
	return choice
}

// copyOf returns s under the binding, with new variables for those that it declares.
func (b binding) copyOf(s Stmt) Stmt {
	renew := func(v *Var) {
		fresh := *v
		b[v] = &fresh
	}
	Walk([]Stmt{s}, func(s Stmt) {
		if declare, ok := s.(*Declare); ok {
			renew(declare.Var)
		} else if loop, ok := s.(*For); ok && loop.Declares {
			renew(loop.Counter)
		}
	})
	copied := RewriteExprs([]Stmt{s}, b.expr)
	Walk(copied, func(s Stmt) {
		switch s := s.(type) {
		case *Declare:
			s.Var = b.of(s.Var)
		case *For:
			s.Counter = b.of(s.Counter)
		}
	})
	return copied[0]
}

func (b binding) expr(e *Expr) *Expr {
	bound := e.With()
	for _, arg := range e.Args {
		bound.Args = append(bound.Args, b.expr(arg))
	}
	bound.Var = b.of(e.Var)
	return bound
}
