package presburger

// A LimitError says that an operation gave up: it ran out of its fixed budget of
// steps, or a coefficient of its result does not fit in 64 bits. Operations panic
// with it, as math/big does with ErrNaN, so that they can be chained; see [Try].
type LimitError struct{ Reason string }

func (e *LimitError) Error() string { return e.Reason }

func overflow() *LimitError { return &LimitError{"a coefficient does not fit in 64 bits"} }

// Try runs f and returns its error, or the [LimitError] that stopped it.
func Try(f func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *LimitError:
			err = cause
		default:
			panic(cause)
		}
	}()
	return f()
}
