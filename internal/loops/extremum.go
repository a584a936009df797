package loops

// ExtremumOf recognises yes < no ? yes : no as Min and yes > no ? yes : no as Max. For
// floats the test must be strict: then NaNs and zeros come out as x86's instructions give them.
func ExtremumOf(selection *Expr) (op Op, found bool) {
	test, yes, no := selection.Args[0], selection.Args[1], selection.Args[2]
	less := test.Op == Less || test.Op == LessEqual && yes.Type.IsInteger()
	greater := test.Op == Greater || test.Op == GreaterEqual && yes.Type.IsInteger()
	switch {
	case !less && !greater:
		return 0, false
	case test.Args[0].Same(no) && test.Args[1].Same(yes):
		less = greater
	case !test.Args[0].Same(yes) || !test.Args[1].Same(no):
		return 0, false
	}
	if less {
		return Min, true
	}
	return Max, true
}
