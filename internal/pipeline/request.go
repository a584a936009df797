package pipeline

import (
	"cmp"
	"slices"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
	"polyloop/internal/plan"
)

// A request is what the user asks of one region.
type request struct {
	plan.Settings
	steps   plan.Plan
	planned bool // there is a plan, though perhaps of no steps
	general bool // the plan is for all regions
}

// overriddenBy applies the plans of the command line. Their steps replace those from the source.
func (r request) overriddenBy(plans *plan.Document, name plan.RegionName) request {
	r.Settings = r.With(plans.Settings(name))
	if steps, planned := plans.For(name); planned {
		r.steps, r.planned, r.general = steps, true, !slices.Contains(plans.Regions(), name)
	}
	return r
}

// directives holds the requests that stand in the source. A nest inherits the settings of what
// is around it. Steps above an inner loop continue the plan around them, if there is one.
type directives struct {
	ofRegion map[*loops.Region]request
	ofNest   map[*loops.Nest]request
	differs  map[*loops.Nest]bool // the nest asks for something else than what is around it
	failure  error                // the first
}

func readDirectives(file *loops.File) (*directives, error) {
	d := &directives{ofRegion: map[*loops.Region]request{}, ofNest: map[*loops.Nest]request{}, differs: map[*loops.Nest]bool{}}
	d.read(file.Nests, &request{})
	for _, region := range file.Regions {
		r := d.parse(region.Directive)
		nests := region.Nests
		// A region with further plans inside is taken nest by nest, and its steps are for the first.
		if r.planned && hasDirective(nests) {
			first := r
			d.read(nests[:1], &first)
			d.ofNest[nests[0]], d.differs[nests[0]] = first, true
			r, nests = request{Settings: r.Settings}, nests[1:]
		}
		d.read(nests, &r)
		d.ofRegion[region] = r
	}
	return d, d.failure
}

func hasDirective(nests []*loops.Nest) bool {
	return slices.ContainsFunc(nests, func(n *loops.Nest) bool { return n.Directive.Plan != "" || hasDirective(n.Inner) })
}

func (d *directives) read(nests []*loops.Nest, around *request) {
	for _, n := range nests {
		r := d.parse(n.Directive)
		r.Settings = r.With(around.Settings)
		if around.planned {
			d.extend(around, r, n.Directive.Pos)
			d.ofNest[n] = request{Settings: r.Settings}
			d.read(n.Inner, around)
			continue
		}
		d.read(n.Inner, &r)
		d.ofNest[n], d.differs[n] = r, r.planned || r.Settings != around.Settings
	}
}

// extend adds the steps above an inner loop to the plan around it.
func (d *directives) extend(outer *request, inner request, pos diag.Pos) {
	if inner.Settings != outer.Settings {
		d.fail(diag.At(pos, "a setting cannot be for just a part of a nest that has a plan").WithHint("move it to that plan"))
	}
	first, firstAuto := outer.steps.CutAuto()
	second, secondAuto := inner.steps.CutAuto()
	if outer.steps = slices.Concat(first, second); firstAuto || secondAuto {
		outer.steps = append(outer.steps, plan.Auto{})
	}
}

func (d *directives) parse(directive loops.Directive) request {
	if directive.Plan == "" {
		return request{}
	}
	steps, settings, err := plan.ParseDirective(directive.Pos, directive.Plan)
	d.fail(err)
	return request{Settings: settings, steps: steps, planned: len(steps) > 0}
}

func (d *directives) fail(err error) { d.failure = cmp.Or(d.failure, err) }
