package calc

import (
	"fmt"
	"strings"

	"polyloop/internal/loops"
)

// formatCode writes loops as iscc does: in C, with min, max and floord.
func formatCode(code []loops.Stmt, indent string) string {
	var out strings.Builder
	for _, s := range code {
		switch s := s.(type) {
		case *loops.Assign:
			fmt.Fprintf(&out, "%s%s;\n", indent, formatExpr(s.Value))
		case *loops.Declare:
			fmt.Fprintf(&out, "%sint %s = %s;\n", indent, s.Var.Name, formatExpr(s.Value))
		case *loops.If:
			fmt.Fprintf(&out, "%sif (%s)%s", indent, formatExpr(s.Cond), formatBody(s.Then, indent))
		case *loops.For:
			fmt.Fprintf(&out, "%sfor (int %s = %s; %s; %[2]s += %[5]d)%s", indent, s.Counter.Name, formatExpr(s.Init), formatExpr(s.Cond), s.Step,
				formatBody(s.Body, indent))
		}
	}
	return out.String()
}

func formatBody(body []loops.Stmt, indent string) string {
	if len(body) == 1 {
		return "\n" + formatCode(body, indent+"  ")
	}
	return " {\n" + formatCode(body, indent+"  ") + indent + "}\n"
}

func formatExpr(e *loops.Expr) string { return strings.ReplaceAll(e.String(), "floordiv(", "floord(") }
