package presburger

import (
	"fmt"
	"slices"
)

// ParseSet parses a set in isl's notation, such as "[n] -> { S[i, j] : 0 <= j <= i < n }".
func ParseSet(text string) (Set, error) {
	return parse(text, func(p *parser) Set {
		var result Set
		for i, e := range p.elements() {
			s := p.asSet(e)
			if i > 0 {
				p.checkSpace(e, result.space(), s.space())
			}
			result = result.Union(s)
		}
		return result
	})
}

// ParseMap parses a map, such as "{ S[i, j] -> A[i + 1, 2j] : i >= 0 }".
func ParseMap(text string) (Map, error) {
	return parse(text, func(p *parser) Map {
		start, elements := p.peek(), p.elements()
		if len(elements) == 0 {
			p.fail(start, "a map needs its tuples, as in { [i] -> [j] : false }")
		}
		result := p.asMap(elements[0])
		for _, e := range elements[1:] {
			m := p.asMap(e)
			p.checkSpace(e, result.space(), m.space())
			result = result.Union(m)
		}
		return result
	})
}

// ParseUnionSet parses sets with any tuples, such as "{ S[i] : i > 0; T[0, 1] }".
func ParseUnionSet(text string) (UnionSet, error) {
	return parse(text, func(p *parser) UnionSet { return NewUnionSet(mapSlice(p.elements(), p.asSet)...) })
}

// ParseUnionMap parses maps with any tuples, such as "{ S[i] -> A[i]; T[] -> A[0] }".
func ParseUnionMap(text string) (UnionMap, error) {
	return parse(text, func(p *parser) UnionMap { return NewUnionMap(mapSlice(p.elements(), p.asMap)...) })
}

// An element is what stands between semicolons: up to two tuples and a condition.
type element struct {
	start     token
	tuples    []Tuple
	condition []conjunction
}

func (p *parser) asSet(e element) Set {
	condition := Set{}.with(e.condition)
	if len(e.tuples) == 0 {
		return condition
	}
	if len(e.tuples) > 1 {
		p.fail(e.start, "expected a set, found a map")
	}
	return NewSet(e.tuples[0], condition)
}

func (p *parser) asMap(e element) Map {
	if len(e.tuples) != 2 {
		p.fail(e.start, "expected a map, found a set")
	}
	return NewMap(e.tuples[0], e.tuples[1], Set{}.with(e.condition))
}

func (p *parser) checkSpace(e element, first, space string) {
	if space != first {
		p.fail(e.start, "the tuples differ from the first ones; only a union of sets or maps can mix them")
	}
}

// elements = ["[" names "]" "->"] "{" [element {";" element} [";"]] "}".
func (p *parser) elements() []element {
	p.closed = true
	if p.peek().is("[") {
		p.bracketed(func() {
			name := p.name()
			p.scope = append(p.scope, binding{name, name})
		})
		p.expect("->")
	}
	p.expect("{")
	var result []element
	for !p.peek().is("}") {
		p.sv.work.Spend(100 * len(result)) // for uniting it with the others
		if result = append(result, p.element()); !p.accept(";") {
			break
		}
	}
	p.expect("}")
	return result
}

func (p *parser) bracketed(item func()) {
	p.expect("[")
	if !p.accept("]") {
		p.list(item)
		p.expect("]")
	}
}

// element = [tuple ["->" tuple]] [":" [formula]].
func (p *parser) element() element {
	outer := len(p.scope)
	e := element{start: p.peek(), condition: []conjunction{nil}}
	if !p.peek().is(":") {
		p.tuple(&e)
		if p.accept("->") {
			p.tuple(&e)
		}
	}
	if p.accept(":") && !p.peek().is("}") && !p.peek().is(";") {
		e.condition = p.sv.intersect(e.condition, p.formula())
	}
	p.scope = p.scope[:outer]
	p.nameCoordinates(&e)
	return e
}

// tuple = [name] "[" [coordinate {"," coordinate}] "]", where a coordinate is a new
// name, an expression, or both as in i = 2j.
func (p *parser) tuple(e *element) {
	var t Tuple
	if p.peek().kind == nameToken {
		t.Name = p.name()
	}
	p.bracketed(func() {
		variable := p.declareCoordinate()
		if variable == "" || p.accept("=") {
			if variable == "" {
				variable = p.sv.freshName()
			}
			e.condition = p.sv.intersect(e.condition, p.compare(whole(Var(variable)), "=", p.sum()))
		}
		t.Dims = append(t.Dims, variable)
	})
	e.tuples = append(e.tuples, t)
}

// declareCoordinate consumes and returns the next token if it is a new name for a coordinate.
func (p *parser) declareCoordinate() string {
	t := p.peek()
	if _, declared := p.lookup(t.text); declared || t.kind != nameToken || !slices.ContainsFunc([]string{",", "]", "="}, p.second().is) {
		return ""
	}
	p.scope = append(p.scope, binding{t.text, p.name()})
	return t.text
}

// nameCoordinates calls the coordinates that have no name i0, i1, ... in the first
// tuple and o0, o1, ... in the second.
func (p *parser) nameCoordinates(e *element) {
	taken := slices.Concat(e.condition...).vars()
	for _, t := range e.tuples {
		taken = append(taken, t.Dims...)
	}
	values := make(map[string]Expr)
	for i, t := range e.tuples {
		for j, variable := range t.Dims {
			if isFresh(variable) {
				t.Dims[j] = distinctNames([]string{fmt.Sprintf("%c%d", "io"[i], j)}, taken)[0]
				values[variable] = Var(t.Dims[j])
			}
		}
	}
	e.condition = Set{disjuncts: e.condition}.Substitute(values).disjuncts
}
