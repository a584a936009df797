package harness

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"polyloop/internal/diag"
)

// A reach bounds a trial, if its sizes can shrink.
type reach struct {
	size      int64
	instances float64
}

// awkward chooses sizes around the lengths of vectors and tiles. They grow with progress, from 0 to 1.
// Near the end, one of them starts from the longest, if the models tell what that costs.
func (s *shape) awkward(given Sizes, progress float64, most reach, random *rand.Rand) (*layout, error) {
	d := s.drawWishes(progress, random)
	if progress > 0.9 && len(d.sizes) > 0 && !s.whole && !s.hasHidden() {
		d.wishes[d.sizes[random.IntN(len(d.sizes))]] = most.size
		// If an if keeps the statements out of most of that loop, the source may idle there for hours.
		if l, err := s.fit(d, given, progress, most, random); err != nil || l.longest >= slices.Max(slices.Collect(maps.Values(d.wishes)))/4 {
			return l, err
		}
		d = s.drawWishes(progress, random)
	}
	return s.fit(d, given, progress, most, random)
}

// fit shrinks the wishes until they are within reach.
func (s *shape) fit(d *draw, given Sizes, progress float64, most reach, random *rand.Rand) (*layout, error) {
	for {
		at, err := point(nil), errNoSizes
		if progress <= 0.15 { // early trials may have empty loops
			at, err = s.choose(s.assumed, given, d.want)
		}
		if err != nil {
			at, err = s.chooseBest(given, d.want)
		}
		if errors.Is(err, errNoSizes) && d.dropOffset() {
			continue
		}
		var l *layout
		if err == nil {
			l, err = s.measure(at)
		}
		if err == nil && l.instances <= most.instances && l.bytes <= maxTestBytes || !d.shrink(random) {
			return l, err
		}
	}
}

// A draw holds the wishes of one trial.
type draw struct {
	wishes         map[*unknown]int64
	sizes, offsets []*unknown // that may yet give way
	largest        int64      // is the wish for what is hidden
}

func (s *shape) drawWishes(progress float64, random *rand.Rand) *draw {
	lengths := []int64{0, 1, 2, 3, 4, 5, 7, 8, 9, 13, 15, 16, 17, 23, 31, 32, 33, 47, 49, 63, 64, 65, 97, 127, 128, 129,
		193, 255, 257, 385, 511, 513, 769, 1024, 1031, 2053, 4099}
	choices := min(len(lengths), 3+int(progress*1.2*float64(len(lengths))))
	d := &draw{wishes: map[*unknown]int64{}}
	for _, u := range s.unknowns {
		switch {
		case u.role == size || u.role == window && random.IntN(4) == 0:
			d.wishes[u] = lengths[max(random.IntN(choices), random.IntN(choices))]
			d.sizes, d.largest = append(d.sizes, u), max(d.largest, d.wishes[u])
		case u.role == window:
			d.wishes[u] = 1 + random.Int64N(9)
		default:
			if d.wishes[u] = max(0, random.Int64N(6)-2); u.role == offset && d.wishes[u] > 0 {
				d.offsets = append(d.offsets, u)
			}
		}
	}
	return d
}

func (d *draw) want(u *unknown) int64 {
	if u.isHidden() {
		return d.largest
	}
	return d.wishes[u]
}

// dropOffset wishes one more offset to be 0, if one is left. Offsets are chosen before it is known
// whether they fit each other, as x0 and left must in a[x - left] for x from x0.
func (d *draw) dropOffset() bool {
	last := len(d.offsets) - 1
	if last >= 0 {
		d.wishes[d.offsets[last]], d.offsets = 0, d.offsets[:last]
	}
	return last >= 0
}

// shrink halves a size, if one is not yet tiny. Taking one at a time leaves some long enough to span several tiles.
func (d *draw) shrink(random *rand.Rand) bool {
	if d.sizes = slices.DeleteFunc(d.sizes, func(u *unknown) bool { return d.wishes[u] <= 3 }); len(d.sizes) == 0 {
		return false
	}
	u := d.sizes[random.IntN(len(d.sizes))]
	d.wishes[u], d.largest = d.wishes[u]/2|1, d.largest*3/4
	return true
}

// largest returns the layout in which the open sizes have the largest round value that the budgets allow.
func (s *shape) largest(given Sizes, maxSize, maxBytes int64) (*layout, error) {
	scales := []int64{4, 6, 8, 12, 16, 24, 32, 48, 64}
	for decade := int64(10); decade <= 1e7; decade *= 10 {
		for _, step := range []int64{10, 15, 20, 30, 40, 50, 60, 80} {
			scales = append(scales, step*decade)
		}
	}
	at := func(scale int64) (*layout, error) {
		p, err := s.chooseBest(given, func(u *unknown) int64 {
			switch {
			case u.isHidden():
				return slices.Max(slices.AppendSeq([]int64{scale}, maps.Values(given)))
			case u.port != nil && u.port.Hint > 0 && u.role >= size && maxBytes == usualBytes:
				return u.port.Hint
			}
			return [...]int64{offset: 0, capacity: 0, stride: 0, size: scale, window: 5}[u.role]
		})
		if err != nil {
			return nil, err
		}
		return s.measure(p)
	}
	best, err := at(scales[0])
	if errors.Is(err, errNoSizes) {
		err = diag.At(s.models[0].Source.Pos, "%v%s", err, with(given)).WithHint("give all sizes with -p")
	}
	if err != nil {
		return nil, err
	}
	// The user's own sizes may be over the budget by themselves. The others then stay in proportion.
	instances, bytes := max(usualInstances, 256*best.instances), max(maxBytes, 16*best.bytes)
	if maxBytes != usualBytes {
		bytes = maxBytes
	}
	for low, high := 1, len(scales); low < high; {
		middle := (low + high) / 2
		if l, err := at(scales[middle]); err == nil && scales[middle] <= maxSize && l.instances <= instances && l.bytes <= bytes {
			best, low = l, middle+1
		} else {
			high = middle
		}
	}
	return best, nil
}
