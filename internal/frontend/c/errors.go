package c

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
)

// explain turns the first of cc/v4's errors that has a position into a diagnostic. The rest
// mostly follow from it.
func explain(name string, err error) *diag.Diagnostic {
	pos, cause := diag.Pos{File: name}, firstLine(err)
	if match := regexp.MustCompile(`(?m)^(?:TODO )?(.+?):(\d+):(\d+): (.*)`).FindStringSubmatch(err.Error()); match != nil {
		pos.File, cause = match[1], match[4]
		pos.Line, _ = strconv.Atoi(match[2])
		pos.Column, _ = strconv.Atoi(match[3])
	}
	parserTrace := regexp.MustCompile(`\s*\((\w+\.go:\d+:\S*\s?)+\)`)
	cause = strings.TrimSpace(parserTrace.ReplaceAllString(cause, ""))

	hint := "check that a C compiler accepts the file with the same -I and -D flags"
	switch {
	case strings.HasPrefix(cause, "include file not found"):
		hint = "name its directory with -I"
	case strings.HasPrefix(cause, "undefined: "):
		cause = strings.TrimPrefix(cause, "undefined: ") + " is not declared"
		hint = "declare it, or define it with -D"
	case strings.Contains(cause, "expansion") && strings.Contains(cause, "limit"):
		cause, hint = "macro expansion is too large", cpp.MacroHint
	case strings.HasPrefix(cause, "unexpected"):
		cause = "syntax error: " + cause
	case cause == "" || strings.Contains(cause, "TODO") || strings.Contains(cause, "internal error"):
		cause = "the C parser does not understand this code"
	}
	return diag.At(pos, "%s", cause).WithHint("%s", hint)
}

func firstLine(value any) string {
	line, _, _ := strings.Cut(strings.TrimSpace(fmt.Sprint(value)), "\n")
	return line
}
