package pipeline

import (
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/plan"
)

// A run is one nest, or several that adjoin.
type run []*loops.Nest

// maxRun bounds the nests that are planned together, which keeps time linear in the file's size.
const maxRun = 8

func (r run) read() *loops.Region { return r[0].ReadThrough(r[len(r)-1]) }

// A register names the regions that a file may have. A name follows from the text alone, and not
// from what could be optimised, so that a stored plan keeps to its code.
type register struct {
	regions map[*loops.Region]plan.RegionName
	marked  map[string]int // the number of marked regions in each function
}

func newRegister(file *loops.File) register {
	r := register{regions: map[*loops.Region]plan.RegionName{}, marked: map[string]int{}}
	for _, region := range file.Regions {
		r.marked[region.Func]++
		r.regions[region] = plan.RegionName{Func: region.Func, Ordinal: r.marked[region.Func]}
	}
	return r
}

// name numbers a run after the function's marked regions: first come all single loops, then all
// pairs by their first loop, and so on.
func (r register) name(nests run) plan.RegionName {
	first := nests[0]
	return plan.RegionName{Func: first.Func, Ordinal: r.marked[first.Func] + first.Number + first.Total*(len(nests)-1)}
}

// A reservation holds the nests that the user's plans name, or that they stand above.
type reservation struct {
	register
	*directives
	apart  map[*loops.Nest]bool     // the nests whose settings keep them out of a larger region
	wanted map[plan.RegionName]bool // and not yet found
	runs   map[*loops.Nest]run      // by their first nest
	holds  map[*loops.Nest]bool     // the nests that are in such a run, or around one
	clash  *diag.Diagnostic
}

// reserve finds the code that each of the names stands for.
func reserve(file *loops.File, names []plan.RegionName, written *directives) (*reservation, error) {
	r := &reservation{register: newRegister(file), directives: written, apart: map[*loops.Nest]bool{},
		wanted: map[plan.RegionName]bool{}, runs: map[*loops.Nest]run{}, holds: map[*loops.Nest]bool{}}
	for _, name := range names {
		r.wanted[name] = true
	}
	r.find(file.Nests, false)
	for _, region := range file.Regions {
		r.find(region.Nests, r.wanted[r.regions[region]])
		delete(r.wanted, r.regions[region])
	}
	if i := slices.IndexFunc(names, func(name plan.RegionName) bool { return r.wanted[name] }); i >= 0 {
		return nil, diag.At(diag.Pos{File: file.Name}, "the plan is for %v, which this file does not have", names[i])
	}
	if r.clash != nil {
		return nil, r.clash
	}
	return r, nil
}

// find reserves the wanted runs among nests and inside them. If taken is set, a plan has them already.
func (r *reservation) find(nests []*loops.Nest, taken bool) {
	for i, first := range nests {
		for end := i + 1; end <= min(len(nests), i+maxRun) && (end == i+1 || nests[end-1].Adjoins); end++ {
			name := r.name(nests[i:end])
			if !r.wanted[name] {
				continue
			}
			if taken || r.holds[first] {
				r.clash = diag.At(first.Pos, "the plan is for %v, and also for a region that overlaps it", name)
			}
			delete(r.wanted, name)
			r.runs[first] = nests[i:end]
			for _, n := range nests[i:end] {
				r.holds[n] = true
			}
		}
		r.find(first.Inner, taken || r.holds[first])
		r.holds[first] = r.holds[first] || r.holdsAny(first.Inner)
		r.apart[first] = !taken && r.differs[first]
		if !taken && !r.holds[first] && r.ofNest[first].planned {
			r.runs[first], r.holds[first] = run{first}, true
		}
	}
}

func (r *reservation) holdsAny(nests []*loops.Nest) bool {
	return slices.ContainsFunc(nests, func(n *loops.Nest) bool { return r.holds[n] || r.apart[n] })
}
