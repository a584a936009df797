package topdown

import (
	"cmp"
	"slices"

	"polyloop/internal/measure/perf"
)

// A Share is one category, evaluated.
type Share struct {
	Name        string   `json:"name"`
	Kind        Kind     `json:"kind,omitempty"`
	Value       *float64 `json:"share"` // from 0 to 1; nil if an event is missing
	Of          string   `json:"of"`
	AtLeast     bool     `json:"atLeast,omitempty"` // Value is a lower bound
	Multiplexed bool     `json:"multiplexed,omitempty"`
	Events      []string `json:"events"`
	Missing     string   `json:"missing,omitempty"` // the first event that was not counted

	// Followed marks the share that dominates its level. Only it has Inside.
	Followed bool  `json:"followed,omitempty"`
	Inside   Level `json:"inside,omitempty"`
}

// A Level is the shares that divide one category.
type Level []Share

// Path returns the followed shares, from the top down.
func (l Level) Path() []Share {
	for _, share := range l {
		if share.Followed {
			return append([]Share{share}, share.Inside.Path()...)
		}
	}
	return nil
}

// Narrow evaluates the top level, and from there on the inside of whichever category dominates.
// It returns nil if the core has no table or the counts say nothing.
func Narrow(core perf.Core, counts perf.Counts) Level {
	return narrow(tableFor(core), counts, true)
}

// significant is the least share that explains anything.
const significant = 0.25

func narrow(categories []category, counts perf.Counts, exhaustive bool) Level {
	var level Level
	largest, unexplained, gaps := -1, 1.0, false
	for i, c := range categories {
		share := c.evaluate(counts)
		level = append(level, share)
		if share.Value == nil {
			gaps = true
			continue
		}
		unexplained -= *share.Value
		if largest < 0 || *share.Value > *level[largest].Value {
			largest = i
		}
	}
	if largest < 0 {
		return nil
	}
	// Where the shares add up to 1, one that was not counted may be as large as all that is left.
	if value := *level[largest].Value; exhaustive && (!gaps || value >= unexplained) || !exhaustive && value >= significant {
		level[largest].Followed = true
		level[largest].Inside = narrow(categories[largest].inside, counts, false)
	}
	return level
}

func (c category) evaluate(counts perf.Counts) Share {
	share := c.ratio(c.part, counts)
	if share.Value == nil && c.atLeast != nil {
		if bound := c.ratio(c.atLeast, counts); bound.Value != nil {
			bound.AtLeast = true
			return bound
		}
	}
	return share
}

func (c category) ratio(part sum, counts perf.Counts) Share {
	share := Share{Name: c.name, Kind: c.kind, Of: c.of.name}
	total := func(s sum) (value float64) {
		for _, t := range s {
			count, counted := t.in(counts)
			if !counted {
				share.Missing = cmp.Or(share.Missing, t.name)
			}
			share.Multiplexed = share.Multiplexed || counted && count.Multiplexed()
			value += t.factor * count.Value
		}
		return value
	}
	for _, t := range part {
		if !slices.Contains(share.Events, t.name) {
			share.Events = append(share.Events, t.name)
		}
	}
	if above, below := total(part), total(c.of.sum); share.Missing == "" && below > 0 {
		share.Value = new(min(max(above/below, 0), 1)) // counts of different runs need not agree exactly
	}
	return share
}

// in finds the event's count by its name or, in counts that a user recorded, by its encoding.
func (e event) in(counts perf.Counts) (count perf.Count, counted bool) {
	count, found := counts.Find(e.name)
	for _, other := range counts {
		if encoding, raw := perf.ParseEncoding(other.Event); !found && raw && encoding == e.Encoding {
			count, found = other, true
		}
	}
	return count, found && count.Missing == ""
}

// levelOne is the top level, which is alike on all CPUs.
type levelOne struct {
	slots                                       sum
	retiring, badSpeculation, frontEnd, backEnd sum
	backEndAtLeast                              sum
	inFrontEnd, inBackEnd                       []category
}

func (l levelOne) categories() []category {
	slots := whole{"issue slots", l.slots}
	return []category{
		{name: string(Retiring), kind: Retiring, part: l.retiring, of: slots},
		{name: string(BadSpeculation), kind: BadSpeculation, part: l.badSpeculation, of: slots},
		{name: string(FrontEnd), kind: FrontEnd, part: l.frontEnd, of: slots, inside: l.inFrontEnd},
		{name: string(BackEnd), kind: BackEnd, part: l.backEnd, of: slots, atLeast: l.backEndAtLeast, inside: l.inBackEnd},
	}
}

// split divides a whole into a category and the rest.
func split(of whole, first, rest category) []category {
	first.of, rest.of, rest.part = of, of, of.minus(first.part)
	return []category{first, rest}
}

// fetching divides the front end's empty slots by whether the whole cycle was empty.
func fetching(empty, inEmptyCycles sum) []category {
	return split(whole{"front-end slots", empty},
		category{name: "fetch latency", part: inEmptyCycles}, category{name: "fetch bandwidth"})
}

func dividerBusy(busy sum) category {
	return category{name: "divider busy", kind: Divider, part: busy, of: whole{"cycles", cycles()}}
}
