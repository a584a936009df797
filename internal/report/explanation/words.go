package explanation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

// sum joins terms, each with its own sign, and leaves out those that are 0.
func sum(terms []string) string {
	terms = slices.DeleteFunc(terms, func(term string) bool { return term == "0" })
	if len(terms) == 0 {
		return "0"
	}
	return strings.ReplaceAll(strings.Join(terms, " + "), "+ -", "- ")
}

// enumerate writes a list as in "a, b and c".
func enumerate(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// some is enumerate for a list that may be too long to read.
func some(items []string) string {
	const most = 4
	if len(items) > most {
		items = append(items[:most-1:most-1], fmt.Sprintf("%d more", len(items)-most+1))
	}
	return enumerate(items)
}

// vector writes a list as in "(1, 0)".
func vector(items []string) string { return "(" + strings.Join(items, ", ") + ")" }
