package calc_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"polyloop/internal/testenv"
)

// The program's statements note their times. It fails unless these never fall, and each point
// that the plain loops find has run once.
const checker = `
#include <stdio.h>
#include <string.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
static int floord(int a, int d) { return (a - (a % d + d) % d) / d; }
static int runs[2][32][32], now[2], failed;
static void visit(int test, int s, int i, int j, int t0, int t1) {
  if (t0 < now[0] || (t0 == now[0] && t1 < now[1]))
    printf("%d: out of order\n", test), failed = 1;
  now[0] = t0, now[1] = t1, runs[s][i + 8][j + 8]++;
}
#define BEGIN for (int n = -1; n < 12; n += 3) { memset(runs, 0, sizeof runs), now[0] = -999;
#define EXPECT(test, s, holds) \
  for (int i = -8; i < 24; i++) \
    for (int j = -8; j < 24; j++) \
      if (runs[s][i + 8][j + 8] != (holds)) \
        printf("%d: wrong points\n", test), failed = 1;
int main(void) {
`

func TestCodegenVisitsEachPointInOrder(t *testing.T) {
	program, scripts := checker, ""
	for test := range 60 {
		random := rand.New(rand.NewPCG(uint64(test), 1))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		time := func() string {
			return pick("i", "j", "(-i)", "(i + j)", "(2*i + 3*j)", "0", "1", "(j + n)", "floord(i, 3)", "floord(i + j, 4)", "(2*j + 1)")
		}
		var elements []string
		var checks string
		for s, name := range []string{"A", "B"}[:1+random.IntN(2)] {
			where := "i >= -2 && i < n && j >= 0 && j <= 9 && " +
				pick("j <= i", "2*j > i", "i + j == 7", "(i < 3 || j > 5)", "i == 2*floord(i, 2)", "i + j == 3*floord(i + j, 3) + 1", "i != j", "n > 4")
			times := time() + ", " + time()
			elements = append(elements, fmt.Sprintf("%s[i, j] -> [%s] : %s", name, times, where))
			program += fmt.Sprintf("#undef %s\n#define %[1]s(x, y) ({ int x_ = x, y_ = y; { int i = x_, j = y_; visit(%d, %d, i, j, %s); } })\n", name, test, s, times)
			checks += fmt.Sprintf("EXPECT(%d, %d, %s)\n", test, s, where)
		}
		script := "codegen [n] -> { " + strings.Join(elements, "; ") + " }"
		program, scripts = program+"BEGIN\n"+run(t, script)+checks+"}\n", scripts+fmt.Sprintln(test, script)
	}
	binary := filepath.Join(t.TempDir(), "check")
	compile := exec.Command(testenv.Tool(t, "gcc", "clang"), "-x", "c", "-", "-o", binary)
	compile.Stdin = strings.NewReader(program + "return failed; }")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if output, err := exec.Command(binary).Output(); err != nil {
		t.Errorf("%v\n%.500s\n%s", err, output, scripts)
	}
}
