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
	list := func(v *loops.Var) {
		if v.Rank == 0 && u.written[v] && !u.counters[v] && !listed[v] {
			listed[v], temporaries = true, append(temporaries, v)
		}
	}
	loops.Walk(body, func(s loops.Stmt) {
		if a := assignment(s); a != nil {
			list(a.Target.Var)
		}
	})
	for _, v := range temporaries {
		in := inliner{usage: u, temporary: v}
		if rewritten, _ := in.block(body, nil); !in.failed {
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
// It also returns the value at the end.
func (in *inliner) block(body []loops.Stmt, value *loops.Expr) ([]loops.Stmt, *loops.Expr) {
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
		if branch, ok := s.(*loops.If); ok {
			s, after = in.branch(branch, value, after)
		} else {
			s = in.statement(s, value, after)
		}
		rewritten, value = append(rewritten, s), after
	}
	return rewritten, value
}

// branch is statement for an if, and also returns the value after it. An index that the if
// assigns becomes a choice: after "if (k < 0) k = 0", k is k < 0 ? 0 : k.
func (in *inliner) branch(s *loops.If, before, throughout *loops.Expr) (loops.Stmt, *loops.Expr) {
	then, thenValue := in.block(s.Then, before)
	otherwise, elseValue := in.block(s.Else, before)
	rewritten := &loops.If{Cond: in.expr(s.Cond, before), Then: then, Else: otherwise, Pos: s.Pos}
	if throughout == nil && thenValue != nil && elseValue != nil && !writtenBy(s).mentionedBy(rewritten.Cond) {
		if choice := loops.Apply(loops.Select, rewritten.Cond, thenValue, elseValue); isSmall(choice) && in.isIndex(choice) {
			return rewritten, choice
		}
	}
	return rewritten, throughout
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
	if s, ok := s.(*loops.For); ok {
		if throughout != nil && !in.isIndex(throughout) {
			throughout = nil // it would be computed again in each iteration
		}
		loop := *s
		loop.Init, loop.Cond = in.expr(s.Init, before), in.expr(s.Cond, throughout)
		loop.Body, _ = in.block(s.Body, throughout)
		return &loop
	}
	return loops.RewriteExprs([]loops.Stmt{s}, func(e *loops.Expr) *loops.Expr { return in.expr(e, before) })[0]
}

func (in *inliner) expr(e, value *loops.Expr) *loops.Expr {
	if e == nil || !e.Reads(in.temporary) {
		return e
	}
	if value == nil {
		in.failed = true
		return e
	}
	rewritten := e.Replace(loops.Ref(in.temporary), value)
	if !isSmall(rewritten) {
		in.failed = true
		return e
	}
	return rewritten
}

func isSmall(e *loops.Expr) bool { return !e.Exceeds(maxInlinedNodes) }

// isIndex reports whether e is an integer function of counters and read-only scalars.
func (u usage) isIndex(e *loops.Expr) bool {
	return !contains(e, func(e *loops.Expr) bool {
		return e.Type.IsFloat() || e.Op == loops.Load && (e.Var.Rank > 0 || u.written[e.Var] && !u.counters[e.Var])
	})
}
