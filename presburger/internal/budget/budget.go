// Package budget bounds the work of an operation by counting steps, so that
// whether it gives up depends on its input alone.
package budget

// A Budget is a number of steps. One step is about one multiply-add of machine integers.
type Budget struct {
	Steps     int
	Exhausted error // what Spend panics with
}

// Spend takes steps from the budget and panics if it has too few.
func (b *Budget) Spend(steps int) {
	if b.Steps -= steps; b.Steps < 0 {
		panic(b.Exhausted)
	}
}
