package loops

// CallsLibrary reports whether e is a call that takes more than a few instructions, and that
// a vector must make lane by lane. The other functions are exact, so that any way to compute
// them gives the library's result.
func (e *Expr) CallsLibrary() bool {
	switch e.Func {
	case "abs", "fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "copysign", "fmin", "fmax", "fma":
		return false
	}
	return e.Op == Call
}
