package c

import (
	"strings"
	"testing"

	"polyloop/internal/loops"
	"polyloop/internal/testenv"
)

// parseText parses a file in which « and » stand for the pragmas around a region.
func parseText(t *testing.T, text string, defines ...string) *File {
	t.Helper()
	testenv.Tool(t, "cc", "gcc")
	file, err := Read("t.c", []byte(withPragmas(text)), Options{Defines: defines})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func withPragmas(text string) string {
	return strings.NewReplacer("«", "\n#pragma scop\n", "»", "\n#pragma endscop\n").Replace(text)
}

// translated returns the first region of text, which must not be refused.
func translated(t *testing.T, text string) *loops.Region {
	t.Helper()
	region := parseText(t, text).Regions[0]
	if region.Refusal != nil {
		t.Fatalf("%s\nis refused: %v", text, region.Refusal)
	}
	return region
}

func oneLine(body []loops.Stmt) string { return strings.Join(strings.Fields(loops.Format(body)), " ") }

// inputs returns the variables of a region by their Source.
func inputs(region *loops.Region) map[string]*loops.Var {
	vars := map[string]*loops.Var{}
	loops.WalkExprs(region.Body, func(e *loops.Expr) {
		if e.Var != nil && e.Var.Source != "" {
			vars[e.Var.Source] = e.Var
		}
	})
	return vars
}
