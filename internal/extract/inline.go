package extract

import "polyloop/internal/loops"

// maxInlinedNodes bounds an expression into which temporaries were substituted.
const maxInlinedNodes = 800

// inlineTemporaries replaces the reads of scalars by their definitions where it can:
//
//	int row = i*n;                       for (j ...)
//	for (j ...) {                  =>      sum += (a[i*n + j] - b[j]) * (a[i*n + j] - b[j]);
//	  float d = a[row + j] - b[j];
//	  sum += d*d;
//	}
//
// Subscripts become functions of the counters, and the dependences through the scalars
// vanish. A definition that is gone leaves a probe behind.
func inlineTemporaries(body []loops.Stmt) []loops.Stmt {
	u := survey(body)
	var temporaries []*loops.Var
	listed := varSet{}
	loops.Walk(body, func(s loops.Stmt) {
		if a := assignment(s); a != nil && a.Target.Var.Rank == 0 && !u.counters[a.Target.Var] && !listed[a.Target.Var] {
			listed[a.Target.Var] = true
			temporaries = append(temporaries, a.Target.Var)
		}
	})
	for _, v := range temporaries {
		in := inliner{usage: u, temporary: v}
		if rewritten := in.block(body, nil); !in.failed {
			body = rewritten
		}
	}
	return body
}

// probe returns a statement that has no effect, but records that the source evaluates e there.
func probe(e *loops.Expr) loops.Stmt { return &loops.Declare{Value: e} }

// An inliner replaces all reads of one scalar, or fails.
type inliner struct {
	usage
	temporary *loops.Var
	failed    bool
}

// block rewrites body. On entry the temporary equals value, or is unknown if that is nil.
func (in *inliner) block(body []loops.Stmt, value *loops.Expr) []loops.Stmt {
	rewritten := make([]loops.Stmt, 0, len(body))
	for _, s := range body {
		if in.failed {
			break
		}
		if a := assignment(s); a != nil && a.Target.Var == in.temporary {
			value = in.expr(a.Value, value)
			rewritten = append(rewritten, in.definition(a, value))
			continue
		}
		after := value
		if written := writtenBy(s); value != nil && (written[in.temporary] || written.mentionedBy(value)) {
			after = nil
		}
		rewritten = append(rewritten, in.statement(s, value, after))
		value = after
	}
	return rewritten
}

// definition returns what remains of an assignment to the temporary. One that outlives
// the region must stay, so that only an index gains from being substituted.
func (in *inliner) definition(a *loops.Assign, value *loops.Expr) loops.Stmt {
	if !outlives(in.temporary) {
		return probe(value)
	}
	in.failed = in.failed || !in.isIndex(value)
	return &loops.Assign{Target: a.Target, Value: value, Pos: a.Pos}
}

// statement rewrites s, given the temporary's value before s and all through s.
func (in *inliner) statement(s loops.Stmt, before, throughout *loops.Expr) loops.Stmt {
	switch s := s.(type) {
	case *loops.Assign:
		return &loops.Assign{Target: in.expr(s.Target, before), Value: in.expr(s.Value, before), Pos: s.Pos}
	case *loops.Declare:
		return &loops.Declare{Var: s.Var, Value: in.expr(s.Value, before), Pos: s.Pos}
	case *loops.Require:
		required := &loops.Require{Why: s.Why}
		for _, e := range s.Ascending {
			required.Ascending = append(required.Ascending, in.expr(e, before))
		}
		return required
	case *loops.If:
		return &loops.If{Cond: in.expr(s.Cond, before), Then: in.block(s.Then, before), Else: in.block(s.Else, before), Pos: s.Pos}
	case *loops.For:
		if throughout != nil && !in.isIndex(throughout) {
			throughout = nil // it would be computed again in each iteration
		}
		loop := *s
		loop.Init, loop.Cond, loop.Body = in.expr(s.Init, before), in.expr(s.Cond, throughout), in.block(s.Body, throughout)
		return &loop
	}
	return s
}

func (in *inliner) expr(e, value *loops.Expr) *loops.Expr {
	if e == nil || !(varSet{in.temporary: true}).mentionedBy(e) {
		return e
	}
	if value == nil {
		in.failed = true
		return e
	}
	rewritten := e.Rewrite(func(e *loops.Expr) *loops.Expr {
		if e.Var == in.temporary {
			return value
		}
		return nil
	})
	nodes := 0
	rewritten.Walk(func(*loops.Expr) bool { nodes++; return nodes <= maxInlinedNodes })
	if nodes > maxInlinedNodes {
		in.failed = true
		return e
	}
	return rewritten
}

// isIndex reports whether e is an integer function of counters and read-only scalars.
func (u usage) isIndex(e *loops.Expr) bool {
	return !contains(e, func(e *loops.Expr) bool {
		return e.Type.IsFloat() || e.Op == loops.Load && (e.Var.Rank > 0 || u.written[e.Var] && !u.counters[e.Var])
	})
}
