// Package testregion makes models and schedules of short C texts, for tests.
package testregion

import (
	"regexp"
	"strings"
	"testing"

	"polyloop/internal/deps"
	"polyloop/internal/extract"
	frontend "polyloop/internal/frontend/c"
	"polyloop/internal/model"
	"polyloop/internal/plan"
	"polyloop/internal/schedule"
)

// The statements stand on line 4. The scalar t is dead after them, and g is live.
const (
	prologue = `double A[512][512], B[512][512], C[512][512], x[512], y[512], g; int M[512][512], N[512][512], u[512], v[512]; short h[512];
void f(int n, int m) { double t = 0;
#pragma scop
`
	epilogue = "\n#pragma endscop\n}\n"
)

// Model returns the model of some statements over the variables of the prologue. In them,
// "for i in 0..n" is short for "for (int i = 0; i < n; i++)".
func Model(t testing.TB, statements string) *model.Region {
	t.Helper()
	shorthand := regexp.MustCompile(`for (\w+) in (\S+)\.\.(\S+)`)
	text := prologue + shorthand.ReplaceAllString(statements, "for (int $1 = $2; $1 < $3; $1++)") + epilogue
	file, err := frontend.Read("f.c", []byte(text), frontend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if refusal := file.Regions[0].Refusal; refusal != nil {
		t.Fatal(refusal)
	}
	region, err := extract.Region(file.Regions[0])
	if err != nil {
		t.Fatal(err)
	}
	return region
}

// Try applies a plan to the statements, and returns the error of the step that fails.
func Try(t testing.TB, statements, steps string) (*plan.Editor, error) {
	t.Helper()
	document, err := plan.Parse("", steps)
	if err != nil {
		t.Fatal(err)
	}
	parsed, _ := document.For(plan.RegionName{})
	region := Model(t, statements)
	editor := &plan.Editor{Tree: schedule.New(region), Analysis: deps.New(region), VectorBytes: 32}
	return editor, editor.Apply(parsed...)
}

// Apply is Try for a plan that must apply.
func Apply(t testing.TB, statements, steps string) *plan.Editor {
	t.Helper()
	editor, err := Try(t, statements, steps)
	if err != nil {
		t.Fatal(err)
	}
	return editor
}

// Expect compares two texts, apart from the space around them.
func Expect(t testing.TB, got, want string) {
	t.Helper()
	if got, want = strings.TrimSpace(got), strings.TrimSpace(want); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
