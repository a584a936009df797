package c

import (
	"math"
	"slices"
	"sort"

	"modernc.org/cc/v4"
)

// A span is a run of preprocessed tokens, by their sequence numbers, both ends included.
type span struct{ first, last int }

func (s span) holds(seq int) bool { return s.first <= seq && seq <= s.last }

func (s span) with(t span) span { return span{min(s.first, t.first), max(s.last, t.last)} }

// A function is a function definition with the indexes that its regions share.
type function struct {
	*cc.FunctionDefinition
	tokens []cc.Token               // in order
	uses   map[*cc.Declarator][]int // the sequence numbers of a variable's uses, in order
	names  map[string]bool          // that it declares, and that hide those of the file
	// reachable holds the variables that code may touch without naming them.
	reachable map[*cc.Declarator]bool
	// hiddenJumps are the sequence numbers of the statement expressions that jump.
	hiddenJumps []int
	spans       map[cc.Node]span
	nests       []*nest // the outermost ones
	searched    bool    // for nests
	analysed    int     // for its unmarked regions
}

func newFunction(definition *cc.FunctionDefinition) *function {
	f := &function{FunctionDefinition: definition, uses: map[*cc.Declarator][]int{},
		names: declaredNames(definition), reachable: map[*cc.Declarator]bool{}, spans: map[cc.Node]span{}}
	walk(definition.CompoundStatement, func(n cc.Node) bool {
		switch n := n.(type) {
		case cc.Token:
			f.tokens = append(f.tokens, n)
		case *cc.PrimaryExpression:
			if d := declaratorOf(n); d != nil {
				f.uses[d] = append(f.uses[d], n.Token.Seq())
			}
			if contains[*cc.JumpStatement](n.CompoundStatement) {
				f.hiddenJumps = append(f.hiddenJumps, n.Token.Seq())
			}
		case *cc.UnaryExpression:
			if n.Case == cc.UnaryExpressionAddrof {
				f.reachable[declaratorOf(n.CastExpression)] = true
			}
		case *cc.BlockItem:
			if n.Case == cc.BlockItemFuncDef {
				f.reachAll(n)
			}
		case *cc.AsmStatement:
			f.reachAll(n)
		case *cc.Declaration:
			if contains[*cc.AttributeValue](n) && slices.ContainsFunc(cc.NodeTokens(n), isCleanup) {
				f.reachAll(n)
			}
		}
		return true
	})
	slices.SortFunc(f.tokens, func(a, b cc.Token) int { return a.Seq() - b.Seq() })
	for _, uses := range f.uses {
		slices.Sort(uses)
	}
	return f
}

func isCleanup(t cc.Token) bool { return t.SrcStr() == "cleanup" || t.SrcStr() == "__cleanup__" }

// reachAll marks every variable that n declares or uses as reachable.
func (f *function) reachAll(n cc.Node) {
	walk(n, func(n cc.Node) bool {
		switch n := n.(type) {
		case *cc.Declarator:
			f.reachable[n] = true
		case *cc.PrimaryExpression:
			f.reachable[declaratorOf(n)] = true
		}
		return true
	})
}

func (f *function) span(n cc.Node) span {
	s, ok := f.spans[n]
	if !ok {
		s = span{first: math.MaxInt}
		walk(n, func(part cc.Node) bool {
			if t, ok := part.(cc.Token); ok {
				s = s.with(span{t.Seq(), t.Seq()})
			} else if _, ok := part.(*cc.Statement); ok && part != n {
				s = s.with(f.span(part)) // so that a deep statement is walked once
				return false
			}
			return true
		})
		f.spans[n] = s
	}
	return s
}

func (f *function) tokensIn(s span) []cc.Token {
	from := func(seq int) int {
		return sort.Search(len(f.tokens), func(i int) bool { return f.tokens[i].Seq() >= seq })
	}
	return f.tokens[from(s.first):from(s.last+1)]
}

// usesIn reports whether d is used within s.
func (f *function) usesIn(d *cc.Declarator, s span) bool {
	i, _ := slices.BinarySearch(f.uses[d], s.first)
	return i < len(f.uses[d]) && s.holds(f.uses[d][i])
}

func declaredNames(f *cc.FunctionDefinition) map[string]bool {
	names := map[string]bool{}
	walk(f, func(n cc.Node) bool {
		switch n := n.(type) {
		case *cc.Declarator:
			names[n.Name()] = n != f.Declarator
		case *cc.Enumerator:
			names[n.Token.SrcStr()] = true
		}
		return true
	})
	return names
}

func (u *unit) function(definition *cc.FunctionDefinition) *function {
	if u.functions[definition] == nil {
		u.functions[definition] = newFunction(definition)
	}
	return u.functions[definition]
}

// definitions returns the functions of the file and its headers, in order.
func definitions(ast *cc.AST) []*cc.FunctionDefinition {
	var all []*cc.FunctionDefinition
	for list := ast.TranslationUnit; list != nil; list = list.TranslationUnit {
		if f := list.ExternalDeclaration.FunctionDefinition; f != nil {
			all = append(all, f)
		}
	}
	return all
}

// definition returns the function with a name, or nil.
func (u *unit) definition(name string) *cc.FunctionDefinition {
	if i := slices.IndexFunc(u.definitions, func(f *cc.FunctionDefinition) bool { return f.Declarator.Name() == name }); i >= 0 {
		return u.definitions[i]
	}
	return nil
}
