package presburger

import (
	"slices"

	"polyloop/presburger/internal/exact"
	"polyloop/presburger/internal/omega"
	"polyloop/presburger/internal/simplex"
)

// The leading entries of a row of a program. The columns of the unknowns follow, then
// the constant, then the coefficients of the atoms.
const (
	rowDenominator = iota
	rowBig
	rowColumns
)

// A program is a parametric integer program: find the lexicographically least
// values of some unknowns as functions of the parameters.
//
// It is the dual simplex method with Gomory cuts, on rows whose constants depend on the
// parameters. Each row must be non-negative, and the current solution sets every column
// to 0. Pivoting on a negative row raises the solution as little as possible. When the
// sign of a row depends on the parameters the problem splits: the least x with x >= 0
// and x >= n is 0 where n <= 0 and n elsewhere. A cut may need a new parameter, which
// is a floor division of the others.
//
// The unknowns are free in sign, so the first rows stand for x + M, where the big
// parameter M is larger than anything and divisible by everything.
//
// See Feautrier, "Parametric integer programming" (1988).
type program struct {
	sv       *solver
	unknowns int
	rows     []exact.Vector
	settled  []bool      // by row: known to be non-negative throughout the context
	atoms    []Term      // the parameters and their divisions
	context  conjunction // the values of the parameters being solved for; not empty
}

// A piece gives the optimum on part of the parameter space. If an unknown is unbounded
// there, values stops before it.
type piece struct {
	context conjunction
	values  []Expr
}

// parametricDomain returns the values of the other names for which the non-empty c
// has a solution in the given ones.
func (sv *solver) parametricDomain(c conjunction, names []string) []conjunction {
	var domain []conjunction
	sv.solveProgram(c, names, 1, func(p *program) { domain = append(domain, p.context) })
	return domain
}

// parametricOptimum returns disjoint pieces that give the least (for sign 1) or
// greatest (-1) values of the names in the non-empty c.
func (sv *solver) parametricOptimum(c conjunction, names []string, sign int64) []piece {
	var pieces []piece
	sv.solveProgram(c, names, sign, func(p *program) {
		var values []Expr
		for _, row := range p.rows[:len(names)] {
			if row[rowBig].Cmp(row[rowDenominator]) != 0 {
				break
			}
			values = append(values, p.constant(row).FloorDiv(toInt64(row[rowDenominator])).Scale(sign))
		}
		pieces = append(pieces, piece{p.context, values})
	})
	return pieces
}

// solveProgram minimises sign times the names, and calls found for each solved part.
func (sv *solver) solveProgram(c conjunction, names []string, sign int64, found func(*program)) {
	c, names = sv.liftDivs(c, names)
	c, _ = sv.normalize(c)
	using, others := c.partition(names...)
	p := &program{sv: sv, unknowns: len(names), context: others}
	for i := range names {
		p.addRow(exact.New(1))[rowColumns+i] = exact.New(1)
	}
	for _, k := range using {
		row, rest := p.addRow(exact.New(1)), k.Expr
		for i, name := range names {
			if a := k.Expr.Coefficient(name); a != 0 {
				row[rowColumns+i] = exact.New(a * sign)
				row[rowBig] = row[rowBig].Sub(row[rowColumns+i])
				rest = rest.Sub(Var(name).Scale(a))
			}
		}
		p.setConstant(len(p.rows)-1, rest)
	}
	for i, k := range using {
		if k.Equality && !p.makeZero(len(names)+i) {
			return
		}
	}
	p.solve(found)
}

// makeZero solves row r = 0 for its last column and clears that column. The columns
// stay lexicographically positive, as the last unknown depends on earlier ones only.
// It returns false if no value of the parameters is left.
func (p *program) makeZero(r int) bool {
	for c := rowColumns + p.unknowns - 1; c >= rowColumns; c-- {
		if !p.rows[r][c].IsZero() {
			p.pivot(r, c)
			for _, row := range p.rows {
				row[c] = exact.Int{}
			}
			return true
		}
	}
	return p.assume(Constraint{p.constant(p.rows[r]), true})
}

func (p *program) solve(found func(*program)) {
	for {
		r, possible := p.negativeRow(found)
		if !possible {
			return
		}
		if r >= 0 {
			p.pivot(r, p.pivotColumn(p.rows[r]))
			continue
		}
		r = slices.IndexFunc(p.rows[:p.unknowns], p.isFractional)
		if r < 0 {
			found(p)
			return
		}
		if !p.cut(r) {
			return
		}
	}
}

// negativeRow returns a row to pivot on, or -1 if all are non-negative. To that end
// it may narrow the context, and solve for the rest of it apart. It returns false if
// there is no solution.
func (p *program) negativeRow(found func(*program)) (int, bool) {
	if r := slices.IndexFunc(p.rows, func(row exact.Vector) bool { return row[rowBig].Sign() < 0 }); r >= 0 {
		return r, p.pivotColumn(p.rows[r]) >= 0
	}
	// A row that no pivot can raise is a condition on the parameters. Learning those
	// first saves splits.
	for r, row := range p.rows {
		if p.isOpen(r) && p.pivotColumn(row) < 0 {
			if p.settled[r] = true; !p.assume(Constraint{Expr: p.constant(row)}) {
				return -1, false
			}
		}
	}
	undecided := -1
	for r, row := range p.rows {
		if !p.isOpen(r) {
			continue
		}
		switch value := p.constant(row); {
		case p.holds(Constraint{Expr: value}):
			p.settled[r] = true
		case !p.sv.reaches(p.context, value, omega.AtLeast(1)):
			return r, true
		case undecided < 0:
			undecided = r
		}
	}
	if undecided >= 0 {
		value := p.constant(p.rows[undecided])
		other := p.clone()
		other.context, other.settled[undecided] = p.context.and(GE(value, Expr{}).tighten()), true
		other.solve(found)
		p.context = p.context.and(LT(value, Expr{}).tighten())
	}
	return undecided, true
}

func (p *program) isOpen(r int) bool { return !p.settled[r] && p.rows[r][rowBig].IsZero() }

func (p *program) holds(k Constraint) bool {
	if k = k.tighten(); k.Expr.IsConstant() {
		return k.Expr.constant >= 0
	}
	return p.sv.implies(p.context, k)
}

// assume narrows the context and reports whether anything is left of it.
func (p *program) assume(k Constraint) bool {
	if p.holds(k) {
		return true
	}
	p.context = p.context.and(k.tighten())
	return p.sv.feasible(p.context)
}

// pivotColumn returns the column that raises row at the lexicographically least cost
// to the unknowns, or -1 if none raises it.
func (p *program) pivotColumn(row exact.Vector) int {
	best := -1
	for c := rowColumns; c < rowColumns+p.unknowns; c++ {
		if row[c].Sign() > 0 && (best < 0 || p.isCheaper(row, c, best)) {
			best = c
		}
	}
	return best
}

func (p *program) isCheaper(row exact.Vector, c, other int) bool {
	for _, unknown := range p.rows[:p.unknowns] {
		if order := unknown[c].Mul(row[other]).Cmp(unknown[other].Mul(row[c])); order != 0 {
			return order < 0
		}
	}
	return false
}

// pivot makes row r the new column c. Rows keep their meaning, so r becomes a unit row.
func (p *program) pivot(r, c int) {
	for i, row := range p.rows {
		p.settled[i] = p.settled[i] && row[c].IsZero()
	}
	simplex.Pivot(p.rows, r, c, &p.sv.work)
	clear(p.rows[r])
	p.rows[r][rowDenominator], p.rows[r][c], p.settled[r] = exact.New(1), exact.New(1), true
}

func (p *program) isFractional(row exact.Vector) bool {
	return !p.constantPart(row).GCD().Mod(row[rowDenominator]).IsZero()
}

// cut deals with the unknown x = (e + a·y)/d of row r, where e/d may not be an integer.
// For x to be one, (a mod d)·y must be at least -e mod d. It returns false if there is
// no solution.
func (p *program) cut(r int) bool {
	d := p.rows[r][rowDenominator]
	e, divisor := p.constant(p.rows[r]), toInt64(d)
	if e.size() > maxExprSize {
		panic(&LimitError{"the divisions of a result are nested too deeply"})
	}
	roundedUp := reducedFloor(e.Neg(), divisor).Scale(-divisor)
	isWhole := EQ(e, roundedUp)
	residues := make(exact.Vector, p.unknowns)
	for i := range residues {
		residues[i] = p.rows[r][rowColumns+i].Mod(d)
	}
	if residues.IsZero() && !p.assume(isWhole) {
		return false
	}
	if residues.IsZero() || p.holds(isWhole) {
		p.setConstant(r, roundedUp)
		return true
	}
	copy(p.addRow(d)[rowColumns:], residues)
	last := len(p.rows) - 1
	p.setConstant(last, isWhole.Expr)
	p.pivot(last, p.pivotColumn(p.rows[last]))
	return true
}

func (p *program) addRow(denominator exact.Int) exact.Vector {
	row := make(exact.Vector, rowColumns+p.unknowns+1+len(p.atoms))
	row[rowDenominator] = denominator
	p.rows, p.settled = append(p.rows, row), append(p.settled, false)
	return row
}

func (p *program) constantPart(row exact.Vector) exact.Vector { return row[rowColumns+p.unknowns:] }

// constant returns the numerator of the value of row, apart from the big parameter.
func (p *program) constant(row exact.Vector) Expr {
	part := p.constantPart(row)
	p.sv.work.Spend(20 * len(part))
	e := Const(toInt64(part[0]))
	for i, atom := range p.atoms {
		if atom.Coefficient = toInt64(part[1+i]); atom.Coefficient != 0 {
			e.terms = append(e.terms, atom)
		}
	}
	slices.SortFunc(e.terms, compareAtoms)
	return e
}

func (p *program) setConstant(r int, e Expr) {
	clear(p.constantPart(p.rows[r]))
	p.constantPart(p.rows[r])[0] = exact.New(e.constant)
	for _, t := range e.terms {
		i := p.atomIndex(t)
		p.constantPart(p.rows[r])[1+i] = exact.New(t.Coefficient)
	}
}

// atomIndex returns the place of a term's atom, and widens the rows if it is new.
func (p *program) atomIndex(t Term) int {
	if i := slices.IndexFunc(p.atoms, func(atom Term) bool { return atom.Name == t.Name && atom.Div.equal(t.Div) }); i >= 0 {
		return i
	}
	p.atoms = append(p.atoms, t)
	for r, row := range p.rows {
		p.rows[r] = append(row, exact.Int{})
	}
	return len(p.atoms) - 1
}

func (p *program) clone() *program {
	p.sv.work.Spend(10 * len(p.rows) * len(p.rows[0]))
	return &program{p.sv, p.unknowns, exact.CloneAll(p.rows), slices.Clone(p.settled), slices.Clone(p.atoms), p.context}
}
