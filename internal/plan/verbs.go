package plan

import (
	"cmp"
	"slices"
	"strings"
)

// A verb is a word that begins a clause.
type verb struct {
	name      string
	arguments string // an example; empty if it takes none
	spellings string // others that are accepted
	synonyms  string // what other tools call it, which is only answered with its name
}

func (v verb) String() string {
	if v.arguments == "" {
		return v.name
	}
	return v.name + "(" + v.arguments + ")"
}

func verbs() []verb {
	return []verb{
		{"interchange", "i, j", "", "swap exchange"},
		{"permute", "k, i, j", "", "reorder order"},
		{"reverse", "i", "", "reversal"},
		{"skew", "j, i, 1", "", ""},
		{"shift", "S1.i, 1", "", "retime delay"},
		{"scale", "S1.i, 2", "", ""},
		{"unimodular", "[[0, 1], [1, 0]]", "", "matrix"},
		{"schedule", "{ S0[i, j] -> [j, i] }", "", "affine transform"},
		{"distribute", "i", "", "fission"},
		{"fuse", "S0.i, S1.i", "", "fusion merge"},
		{"split", "S0, j < i", "", "peel"},
		{"tile", "i, j, 32, 32", "", "block stripmine strip_mine tiling"},
		{"wavefront", "i, j", "", "wave"},
		{"parallel", "i", "parallelise parallelize", "threads omp"},
		{"unroll", "i, 4", "", ""},
		{"jam", "i, 4", "", "unroll_and_jam unroll_jam unrolljam"},
		{"accumulators", "i, 4", "", "reduce reduction interleave"},
		{"vectorise", "j, 8", "vectorize", "simd vector"},
		{"prefetch", "j_block, 1024", "", ""},
		{"pack", "S0.k_tile, B[k][j]", "", "copy cache"},
		{"hoist", "S0.j_tile, i", "", "licm precompute"},
		{"expand", "sum, j", "", "privatise privatize private"},
		{"contract", "sum_j, j_tile", "", ""},
		{"auto", "", "", "automatic"},
		{"serial", "", "", "sequential"},
		{"reassociate", "", "", ""},
		{"threshold", "", "", ""},
		{"region", "FUNCTION", "", "func function"},
		{"version", "1", "", ""},
	}
}

func verbOf(word string) (verb, bool) {
	for _, v := range verbs() {
		if word == v.name || slices.Contains(strings.Fields(v.spellings), word) {
			return v, true
		}
	}
	return verb{}, false
}

// suggestion says what to write in place of a word that is no verb.
func suggestion(word string) string {
	distance := func(v verb) int {
		least := len(word)
		for known := range strings.FieldsSeq(v.name + " " + v.spellings + " " + v.synonyms) {
			least = min(least, editDistance(strings.ToLower(word), known))
		}
		return least
	}
	nearest := slices.MinFunc(verbs(), func(a, b verb) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) <= min(len(word)/2, 2) {
		return "write " + nearest.String()
	}
	var names []string
	for _, v := range verbs() {
		if names = append(names, v.name); v.name == "auto" {
			break
		}
	}
	return "the steps are " + strings.Join(names, ", ")
}

// editDistance is Levenshtein's, one row of the table at a time, with a swap of neighbours as one edit.
func editDistance(a, b string) int {
	var twoAbove []int
	above := make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range len(a) {
		row := []int{i + 1}
		for j := range len(b) {
			replaced := above[j]
			if a[i] != b[j] {
				replaced++
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				replaced = min(replaced, twoAbove[j-1]+1)
			}
			row = append(row, min(replaced, row[j]+1, above[j+1]+1))
		}
		twoAbove, above = above, row
	}
	return above[len(b)]
}
