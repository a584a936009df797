package schedule_test

import (
	"fmt"
	"strings"
	"testing"

	"polyloop/internal/schedule"
)

func TestComponents(t *testing.T) {
	items := []string{"a", "b", "c", "d"}
	for edges, want := range map[string]string{
		"":            "[[a] [b] [c] [d]]",
		"da":          "[[b] [c] [d] [a]]",
		"ac ca cb":    "[[a c] [b] [d]]",
		"bc cd db da": "[[b c d] [a]]",
	} {
		got := schedule.Components(items, func(from, to int) bool { return strings.Contains(edges, items[from]+items[to]) })
		if fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %s", edges, got, want)
		}
	}
}
