package c

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"polyloop/internal/testenv"
)

const pinPrelude = `
#include <stdio.h>
#define POLYLOOP_QUOTE(...) #__VA_ARGS__
#define POLYLOOP_TEXT(...) POLYLOOP_QUOTE(__VA_ARGS__)
#define POLYLOOP_IS(expr, type) __builtin_types_compatible_p(__typeof__(expr), type)
`

// pinned has one region for each way in which a build can differ.
const pinned = `
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#ifdef CHANGED
#define T float
#define ROWS(a) *a[4]
#define LITERAL(x) x##f
#define LOOSE 1 + 2
#define WIDE 5L
#define VARIABLE i
#define STEP 3
#define COUNT 9
#define PICK(a, b) (b)
#define INNER(x) (x + 1)
#define TABLE_a 1
#define SIGN unsigned
#define FIELDS y, x
#define exp(x) (1 + x)
#define size 3 + 1
#else
#define T double
#define ROWS(a) a[4][4]
#define LITERAL(x) x
#define LOOSE 3
#define WIDE 5
#define VARIABLE 5
#define STEP 2
#define COUNT 8
#define PICK(a, b) (a)
#define INNER(x) (x)
#define TABLE_a i
#define SIGN
#define FIELDS x, y
const int size = 4;
#endif
#ifndef N
#define N 10
#endif
#define AT( i,j )  flat[ (i)*N+ ( j ) ]
#define BARE N  +1
#define NOTHING
#define GAP(x) x NOTHING+ NOTHING x/**/-'\\'
#define ALIAS INNER
#define APPLY(f, ...) f(__VA_ARGS__)
#define LOOKUP(x) TABLE_##x
typedef T real;
enum { SIZE = COUNT };
enum colour { RED } colour;
T vector[4]; double ROWS(rows), flat[400], counted[COUNT]; SIGN int integer; char letter;
struct point { float FIELDS; } points[2]; struct { T x; } cells[2][2];
const double table[2][3][4];

static void same(int n, const double v[][n][n], double x) {
	int i = 0;
	«
	AT(i, 1) = BARE + GAP(i) + table[0][1][2] + v[0][0][0] + colour + letter + '\xff';
	x += FLT_MAX + DBL_MAX + INT_MAX + INFINITY + NAN + HUGE_VAL + DBL_EPSILON + INT64_C(5) + UINT32_MAX + (size_t)n;
	for (i = 0; i < N; i += sizeof(int)) x += (INT_MIN > LLONG_MIN) + powf(x, FLT_EPSILON);
	»
}

static void changed(double x) {
	int i = 0;
	«vector[0] = 1;» «x = (real)x;» «rows[0][0] = 1;» «x = LITERAL(0.1);» «i = 2 * LOOSE;» «i = WIDE;»
	«i += VARIABLE;» «for (i = 0; i < 9; i += STEP) x++;» «i = SIZE;» «i = sizeof counted;» «i = PICK(1, 2);»
	«i += ALIAS(i);» «i += APPLY(INNER, i);» «i += LOOKUP(a);» «integer++;»
	«points[i - i].x = 1;» «cells[0][0].x = 1;» «{ int t[COUNT] = {0}; i = t[0]; }» «x = exp(x);» «i = 2 * size;»
}

int main(void) {
	static const double v[1][1][1];
#ifdef CHANGED
	rows[0] = flat;
#endif
	same(1, v, 0);
	changed(0);
}
`

// TestPins prints the pins of each region from a program that real compilers build.
func TestPins(t *testing.T) {
	file := parseText(t, pinned)
	text := string(file.Text)
	for _, region := range slices.Backward(file.Regions) {
		if region.Refusal != nil {
			t.Fatal(region.Refusal)
		}
		text = fmt.Sprintf("%sputchar(%s ? 'y' : 'n');\n%s", text[:region.Start], strings.Join(region.Pins, "\n&& "), text[region.Start:])
	}
	source := filepath.Join(t.TempDir(), "pins.c")
	if err := os.WriteFile(source, []byte(pinPrelude+text), 0o600); err != nil {
		t.Fatal(err)
	}
	others := len(file.Regions) - 1
	for _, compiler := range [][]string{{"gcc"}, {"clang-22", "clang"}} {
		for flags, want := range map[string]string{
			"-O0 -std=c99":        "y" + strings.Repeat("y", others),
			"-O2 -std=c11 -DN=17": "y" + strings.Repeat("y", others),
			"-O2 -DCHANGED":       "y" + strings.Repeat("n", others),
		} {
			t.Run(compiler[0]+" "+flags, func(t *testing.T) {
				program := filepath.Join(t.TempDir(), "pins")
				args := append(strings.Fields(flags), "-Wall", "-Wextra", "-Werror", "-Wno-unknown-pragmas", source, "-o", program, "-lm")
				if out, err := exec.Command(testenv.Tool(t, compiler...), args...).CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				if got, err := exec.Command(program).Output(); err != nil || string(got) != want {
					t.Errorf("the pins are %s (%v), want %s", got, err, want)
				}
			})
		}
	}
}
