package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

const (
	directivePrefix = "//polyloop:"
	directiveUsage  = "write //polyloop:optimize NAME [serial] [reassociate] [plan=STEPS] just above a function"
)

// A Directive asks for a twin: a copy of a function, under another name, with faster loops.
type Directive struct {
	Twin                string
	Serial, Reassociate bool
	Plan                loops.Directive
	at                  diag.Pos // of the twin's name
}

type markedFunc struct {
	Directive
	decl *ast.FuncDecl
}

// verbOf splits a comment such as "//polyloop:plan tile(i,32)" after its first word.
// The verb is empty for any other comment.
func verbOf(c *ast.Comment) (verb, rest string) {
	text, found := strings.CutPrefix(c.Text, directivePrefix)
	if !found {
		text, found = strings.CutPrefix(c.Text, "// polyloop:")
	}
	if !found {
		return "", ""
	}
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	return strings.Replace(strings.TrimSuffix(text, rest), "optimise", "optimize", 1), rest
}

// directives returns the marked functions of a file.
func (u *unit) directives(file *ast.File) ([]markedFunc, error) {
	documented := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			documented[f.Doc] = f
		}
	}
	var marked []markedFunc
	for _, group := range file.Comments {
		for _, c := range group.List {
			switch verb, rest := verbOf(c); {
			case verb == "optimize" && documented[group] != nil:
				if n := len(marked); n > 0 && marked[n-1].decl == documented[group] {
					return nil, diag.At(u.pos(c.Pos()), "%s has a directive already", documented[group].Name.Name)
				}
				d, err := u.directive(c, rest)
				if err != nil {
					return nil, err
				}
				marked = append(marked, markedFunc{d, documented[group]})
			case !strings.HasPrefix(c.Text, directivePrefix), verb == "plan", verb == "off":
			case verb == "optimize":
				return nil, diag.At(u.pos(c.Pos()), "the directive is not just above a function with a body").WithHint(directiveUsage)
			default:
				return nil, diag.At(u.pos(c.Pos()), "unknown directive %q", verb).WithHint(directiveUsage)
			}
		}
	}
	return marked, nil
}

// directive parses rest, which ends the comment c.
func (u *unit) directive(c *ast.Comment, rest string) (Directive, error) {
	var d Directive
	word := regexp.MustCompile(`^[\s\pZ,;]*((?:--)?([^\s\pZ,;=:(]*)[=:]?)`)
	for {
		match := word.FindStringSubmatch(rest)
		rest = rest[len(match[0]):]
		at := u.posOfTail(c, match[1]+rest)
		switch name := match[2]; {
		case d.Twin == "" && (!token.IsIdentifier(match[1]) || name == "_" || name == "init"):
			return d, diag.At(at, "the directive needs a name for the new function").WithHint(directiveUsage)
		case d.Twin == "":
			d.Twin, d.at = name, at
		case match[1]+rest == "", strings.HasPrefix(name, "//"):
			return d, nil
		case name == "serial" && !strings.HasSuffix(match[1], "="):
			d.Serial = true
		case name == "reassociate" && !strings.HasSuffix(match[1], "="):
			d.Reassociate = true
		case name == "plan":
			rest = strings.TrimLeft(rest, " \t")
			d.Plan = loops.Directive{Plan: rest, Pos: u.posOfTail(c, rest)}
			if quoted, err := strconv.QuotedPrefix(rest); err == nil {
				d.Plan.Plan, rest = " "+quoted[1:len(quoted)-1], rest[len(quoted):]
			} else {
				rest = ""
			}
			if strings.TrimSpace(d.Plan.Plan) == "" {
				return d, diag.At(at, "the plan is empty").WithHint(directiveUsage)
			}
		case strings.HasPrefix(rest, "("): // the first step of a plan
			d.Plan = loops.Directive{Plan: match[1] + rest, Pos: at}
			return d, nil
		default:
			return d, diag.At(at, "unknown option %q", match[1]).WithHint(directiveUsage)
		}
	}
}

func (u *unit) posOfTail(c *ast.Comment, tail string) diag.Pos {
	return u.pos(c.Pos() + token.Pos(len(c.Text)-len(tail)))
}

// checkTwin makes sure that the twin's name is free.
func (u *unit) checkTwin(m markedFunc) error {
	found := u.pkg.Scope().Lookup(m.Twin)
	if m.decl.Recv != nil {
		found = nil
		if method, ok := u.info.Defs[m.decl.Name].(*types.Func); ok && method.Signature().Recv() != nil {
			var path []int
			if found, path, _ = types.LookupFieldOrMethod(method.Signature().Recv().Type(), true, u.pkg, m.Twin); len(path) > 1 {
				found = nil // it may hide a promoted one
			}
		}
	}
	if found != nil && u.pos(found.Pos()) != u.pos(m.decl.Name.Pos()) || m.Twin == m.decl.Name.Name {
		return diag.At(m.at, "%s is declared already, at %v", m.Twin, u.pos(found.Pos())).WithHint("choose another name for the new function")
	}
	return nil
}

func receiverName(d *ast.FuncDecl) string {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return ""
	}
	return types.ExprString(d.Recv.List[0].Type)
}
