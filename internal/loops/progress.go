package loops

// Done returns, as an Index, how many iterations of the loop come before the present one.
// It is right if Init keeps its value.
func (s *For) Done() *Expr { return s.inSteps(s.distanceTo(Ref(s.Counter), 0)) }

// Trips returns, as an Index, how many iterations the loop has; if none, that may be negative. It is right if
// what it mentions keeps its value. It is nil unless the loop tests its counter against a bound ahead of it.
func (s *For) Trips() *Expr {
	strict, inclusive := Less, LessEqual
	if s.Step < 0 {
		strict, inclusive = Greater, GreaterEqual
	}
	op, slack := s.Cond.Op, max(s.Step, -s.Step)-1
	if op != strict && op != inclusive && op != NotEqual || s.Step == 0 {
		return nil
	}
	tested, bound := s.Cond.Args[0], s.Cond.Args[1]
	for tested.Op == Convert && tested.Type.IsInteger() {
		tested = tested.Args[0]
	}
	if tested.Var != s.Counter {
		return nil
	}
	if op == inclusive {
		slack++
	}
	return s.inSteps(s.distanceTo(bound, slack))
}

// distanceTo returns how far e lies ahead of the loop's start, plus some slack.
func (s *For) distanceTo(e *Expr, slack int64) *Expr {
	from, distance := s.Init.As(Index), e.As(Index)
	if s.Step < 0 {
		distance = Apply(Sub, from, distance)
	} else if s.Init.Op != Const || s.Init.Int != 0 {
		distance = Apply(Sub, distance, from)
	}
	if slack == 0 {
		return distance
	}
	return Apply(Add, distance, Int(Index, slack))
}

func (s *For) inSteps(distance *Expr) *Expr {
	if stride := max(s.Step, -s.Step); stride > 1 {
		return Apply(Div, distance, Int(Index, stride))
	}
	return distance
}
