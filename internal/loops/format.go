package loops

import (
	"fmt"
	"strconv"
	"strings"
)

// Format returns body as C-like text, one statement a line, for tests and debugging.
func Format(body []Stmt) string {
	var out strings.Builder
	formatBody(&out, body, "")
	return out.String()
}

func formatBody(out *strings.Builder, body []Stmt, indent string) {
	block := func(head string, body []Stmt) {
		fmt.Fprintf(out, "%s%s {\n", indent, head)
		formatBody(out, body, indent+"  ")
	}
	for _, s := range body {
		switch s := s.(type) {
		case *Assign:
			fmt.Fprintf(out, "%s%s = %s;\n", indent, s.Target, s.Value)
		case *Declare:
			fmt.Fprintf(out, "%s%s;\n", indent, s.text())
		case *Require:
			fmt.Fprintf(out, "%srequire 0", indent)
			for _, e := range s.Ascending {
				fmt.Fprintf(out, " <= %s", e)
			}
			out.WriteString(";\n")
		case *For:
			block(s.header(), s.Body)
			fmt.Fprintf(out, "%s}\n", indent)
		case *If:
			block(fmt.Sprintf("if (%s)", s.Cond), s.Then)
			if len(s.Else) > 0 {
				block("} else", s.Else)
			}
			fmt.Fprintf(out, "%s}\n", indent)
		}
	}
}

func (s *Declare) text() string {
	text := typeText(s.Var.Type, s.Var.Lanes) + " " + s.Var.Name
	if s.Length > 0 {
		text += fmt.Sprintf("[%d]", s.Length)
	}
	if s.Value != nil {
		text += " = " + s.Value.String()
	}
	return text
}

func (s *For) header() string {
	var init string
	if s.Init != nil {
		init = s.Counter.Name + " = " + s.Init.String()
	}
	if s.Declares {
		init = s.Counter.Type.String() + " " + init
	}
	header := fmt.Sprintf("for (%s; %s; %s += %d)", init, s.Cond, s.Counter.Name, s.Step)
	if s.Threads != nil {
		return "parallel " + header
	}
	return header
}

func typeText(t Type, lanes int) string {
	if lanes > 0 {
		return fmt.Sprintf("%sx%d", t, lanes)
	}
	return t.String()
}

// String returns e as C-like text. A conversion reads float64(x).
func (e *Expr) String() string {
	if symbol, _ := e.Op.infix(); symbol != "" {
		return e.operand(0) + " " + symbol + " " + e.operand(1)
	}
	switch e.Op {
	case Const:
		return e.constantText()
	case Load:
		text := e.Var.Name
		for _, subscript := range e.Args {
			text += "[" + subscript.String() + "]"
		}
		return text
	case Neg, Complement, Not, Address:
		return map[Op]string{Neg: "-", Complement: "~", Not: "!", Address: "&"}[e.Op] + e.operand(0)
	case Select:
		return e.operand(0) + " ? " + e.operand(1) + " : " + e.operand(2)
	case Operand:
		return fmt.Sprintf("read#%d", e.Int)
	case Counter:
		return fmt.Sprintf("counter#%d", e.Int)
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.String()
	}
	return e.functionName() + "(" + strings.Join(args, ", ") + ")"
}

func (e *Expr) functionName() string {
	switch e.Op {
	case Convert:
		return typeText(e.Type, e.Lanes)
	case Call:
		return e.Func
	case LoadLanes, LoadWhere:
		return e.Var.Name + ".lanes"
	case RowLength:
		return e.Var.Name + ".length"
	}
	return map[Op]string{Min: "min", Max: "max", Minimum: "minimum", Maximum: "maximum", FloorDiv: "floordiv", Splat: "splat", Iota: "iota",
		Differs: "differs", FirstLane: "first", EvenBlocks: "even", OddBlocks: "odd", Slide: "slide"}[e.Op]
}

func (e *Expr) constantText() string {
	switch e.Type {
	case Bool:
		return strconv.FormatBool(e.Int != 0)
	case Uint64:
		return strconv.FormatUint(uint64(e.Int), 10)
	case Float32:
		return floatText(e.Float, 32) + "f"
	case Float64:
		return floatText(e.Float, 64)
	}
	return strconv.FormatInt(e.Int, 10)
}

func floatText(value float64, bits int) string {
	text := strconv.FormatFloat(value, 'g', -1, bits)
	if strings.Trim(text, "-0123456789") == "" {
		return text + ".0"
	}
	return text
}

// operand returns argument i, in parentheses unless it binds tightly enough to do without.
func (e *Expr) operand(i int) string {
	_, outer := e.Op.infix()
	_, inner := e.Args[i].Op.infix()
	associates := i == 0
	if e.Op == Select {
		associates = i == 2
	}
	if inner > outer || inner == outer && associates {
		return e.Args[i].String()
	}
	return "(" + e.Args[i].String() + ")"
}

// infix returns the symbol of a binary operator, and the precedence in C of any operation.
func (op Op) infix() (symbol string, precedence int) {
	if op == Select {
		return "", 0
	}
	levels := [...]map[Op]string{
		{Or: "||"}, {And: "&&"}, {BitOr: "|"}, {BitXor: "^"}, {BitAnd: "&"},
		{Equal: "==", NotEqual: "!="},
		{Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">="},
		{Shl: "<<", Shr: ">>"}, {Add: "+", Sub: "-"}, {Mul: "*", Div: "/", Rem: "%"},
	}
	for i, level := range levels {
		if symbol, ok := level[op]; ok {
			return symbol, i + 1
		}
	}
	return "", len(levels) + 1
}
