package plan

import "fmt"

// Prefetch makes the vectors that a loop moves along rows of the user's arrays ask for the memory so many Bytes further on.
type Prefetch struct {
	Loop  Loops
	Bytes int64
}

func (s Prefetch) String() string { return fmt.Sprintf("prefetch(%v, %d)", s.Loop, s.Bytes) }

func (s Prefetch) apply(e *Editor) error {
	nest, _, err := e.band(s.Loop)
	if err != nil {
		return err
	}
	for _, leaf := range nest.Leaves {
		if !isVectorised(leaf) || leaf.Driver() != nest.Depth {
			return fmt.Errorf("%v must be the last loop around the vectors of %s; vectorise first", s.Loop, leaf.Name)
		}
	}
	nest.Loop().Prefetch = s.Bytes
	return nil
}
