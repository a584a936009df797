package plan

import (
	"slices"
	"strings"
	"text/scanner"

	"polyloop/internal/diag"
	"polyloop/presburger"
)

// step reads the arguments of a step.
func (p *parser) step(start diag.Pos, verb string) Step {
	switch verb {
	case "interchange":
		return Interchange{p.loops(2)}
	case "permute":
		return Permute{p.loops(anyNumber)}
	case "reverse":
		return Reverse{p.loops(1)}
	case "skew":
		s := Skew{p.loops(2), 1}
		if p.accept(',') {
			s.Factor = p.number()
		}
		return s
	case "shift":
		return Shift{p.loops(1), p.then().number()}
	case "scale":
		return Scale{p.loops(1), p.then().count()}
	case "unimodular":
		s := Unimodular{Matrix: bracketed(p, func() []int64 { return bracketed(p, p.number) })}
		if p.accept(',') {
			s.Loops = p.loops(anyNumber)
		}
		return s
	case "schedule":
		return p.schedule()
	case "distribute":
		return Distribute{p.loops(1), trailing(p, func() []string { return bracketed(p, p.name) })}
	case "fuse":
		return p.fuse()
	case "split":
		return p.split()
	case "tile":
		return p.tile(start)
	case "wavefront":
		return Wavefront{p.loops(2)}
	case "parallel":
		return Parallel{p.loops(anyNumber)}
	case "unroll":
		return Unroll{p.loops(1), p.then().count()}
	case "jam":
		return Jam{p.loops(1), p.then().count()}
	case "accumulators":
		return Accumulators{p.loops(1), p.then().count()}
	case "prefetch":
		return Prefetch{p.loops(1), p.then().count()}
	case "vectorise":
		loop := p.loops(1)
		if !p.accept(',') {
			return vectoriseOnce{loop}
		}
		return Vectorise{loop, p.count()}
	case "pack":
		return p.pack()
	case "hoist":
		return Hoist{p.loops(1), p.then().name()}
	case "expand":
		array := p.name()
		if !p.accept(',') {
			return expandFully{array}
		}
		return Expand{array, p.loops(1)}
	case "contract":
		return Contract{p.name(), p.then().name()}
	}
	return Auto{}
}

func (p *parser) schedule() Step {
	if p.opensMap() {
		return scheduleByMap{formula(p, ")", presburger.ParseUnionMap)}
	}
	var loop Loops
	if p.token != '[' {
		loop = p.loops(1)
		p.then()
	}
	return Schedule{loop, bracketed(p, p.name), trailing(p, p.placement)}
}

// opensMap reports whether the text goes on with "{" or with "[n] ->".
func (p *parser) opensMap() bool {
	if p.token != '[' {
		return p.token == '{'
	}
	_, rest, _ := strings.Cut(p.text[p.scanner.Offset:], "]")
	return strings.HasPrefix(strings.TrimSpace(rest), "->")
}

func (p *parser) fuse() Step {
	first := p.loops(1)
	if !p.accept(',') {
		return fuseNamesakes{first}
	}
	second := p.loops(1)
	if first.String() == second.String() {
		return fuseNamesakes{first}
	}
	return Fuse{first, second}
}

// split reads a statement and a condition, or a loop and a value of its counter.
func (p *parser) split() Step {
	subject := p.loops(1)
	return formula(p.then(), ")", func(text string) (Step, error) {
		if at, err := presburger.ParseExpr(text); err == nil {
			return splitLoop{subject, at}, nil
		}
		where, err := presburger.ParseCondition(text)
		return Split{subject.String(), where}, err
	})
}

func (p *parser) tile(start diag.Pos) Step {
	s := Tile{Loops: p.loops(anyNumber)}
	if p.previous != ',' {
		p.expect(',')
	}
	if s.Sizes = separated(p, p.count); len(s.Sizes) == 1 {
		s.Sizes = slices.Repeat(s.Sizes, len(s.Loops.Names))
	}
	if len(s.Sizes) != len(s.Loops.Names) {
		p.failAt(start, "tile needs one size for each loop, or one for all")
	}
	return s
}

func (p *parser) pack() Step {
	first := p.loops(1)
	if !p.accept(',') {
		return packArray{Array: first.String()}
	}
	operand := p.operand()
	if len(operand.Subscripts) == 0 {
		return packArray{first, operand.Array}
	}
	return Pack{first, operand}
}

const anyNumber = -1

// loops reads the given number of loop names. With anyNumber it reads as many as there
// are, and the comma after them.
func (p *parser) loops(count int) Loops {
	var l Loops
	for {
		start, name := p.pos(), p.name()
		if p.accept('.') {
			if l.Statement != "" && l.Statement != name {
				p.failAt(start, "these loops must be around one statement, %s or %s", l.Statement, name)
			}
			l.Statement, name = name, p.name()
		}
		l.Names = append(l.Names, name)
		switch {
		case len(l.Names) == count:
			return l
		case count != anyNumber:
			p.then()
		case !p.accept(',') || p.token != scanner.Ident:
			return l
		}
	}
}

func (p *parser) placement() Placement {
	statement := p.name()
	p.expect(':')
	return Placement{statement, bracketed(p, p.expr)}
}

func (p *parser) operand() Operand {
	o := Operand{Array: p.name()}
	for p.token == '[' {
		o.Subscripts = append(o.Subscripts, bracketed(p, p.expr)...)
	}
	return o
}

func (p *parser) expr() presburger.Expr { return formula(p, ",]", presburger.ParseExpr) }
