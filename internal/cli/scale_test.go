package cli_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"polyloop/internal/cli"
)

// A growing input is a file with any number of parts. The parts take turns with the arrays, as %[2]c, %[3]c and %[4]c.
type growing struct{ name, head, part, tail string }

func (g growing) text(parts int) []byte {
	var text strings.Builder
	for i := range parts {
		fmt.Fprintf(&text, g.part+"\n", i, 'a'+i%4, 'a'+(i+3)%4, 'a'+(i+2)%4)
	}
	return []byte(g.head + text.String() + g.tail)
}

func growingInputs() []growing {
	const (
		parameters = "(int n, double a[n][n], double b[n][n], double c[n][n], double d[n][n]) {\n"
		begin, end = "void f" + parameters + "#pragma scop\n", "#pragma endscop\n}\n"
		plane      = "for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++) "
		product    = plane + "for (int k = 0; k < n; k++) %[2]c[i][j] += %[3]c[i][k] * %[4]c[k][j];"
	)
	return []growing{
		{"regions", "", "void f%[1]d" + parameters + product + "\n}", ""},
		{"refusals", "#include <stdio.h>\n#include <stdlib.h>\n", "void f%[1]d" + parameters + plane + "putchar(%[2]c[i][j]);\n}", ""},
		{"body", begin + plane + "{\n", "%[2]c[i][j] += %[3]c[i][j] * %[1]d;", "}\n" + end},
		{"stencils", begin + "for (int t = 0; t < n; t++) {\n", plane + "%[2]c[i][j] = %[3]c[i-1][j] + %[3]c[i][j+1];", "}\n" + end},
		{"products", begin, product, end},
	}
}

// BenchmarkScale runs commands on inputs of a usual size, and of ten times that.
// Time may grow tenfold with the regions of a file, and a hundredfold with the statements of a region.
func BenchmarkScale(b *testing.B) {
	b.Chdir(b.TempDir())
	for _, input := range growingInputs() {
		for _, command := range []string{"opt", "explain --html=f.html"} {
			for _, parts := range []int{5, 50} {
				b.Run(fmt.Sprintf("%s/%s/%d", input.name, strings.Fields(command)[0], parts), func(b *testing.B) {
					if err := os.WriteFile("f.c", input.text(parts), 0o644); err != nil {
						b.Fatal(err)
					}
					b.ReportAllocs()
					for b.Loop() {
						var messages strings.Builder
						if cli.Run(append(strings.Fields(command), "f.c"), io.Discard, &messages) != 0 {
							b.Fatal(messages.String())
						}
					}
				})
			}
		}
	}
}
