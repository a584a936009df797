//go:build presburger_record

package presburger

import (
	"fmt"
	"os"
	"slices"
)

const recording = true

// record prints an operation on standard error, for BenchmarkRecorded. The fields are its name,
// the number of variables, the number of last ones that it acts on, and its operands as conditions on x0, x1, ...
func record(operation string, last []string, operands ...Set) {
	var names []string
	for _, s := range operands {
		names = append(names, s.Formula().Params()...)
	}
	slices.Sort(names)
	names = append(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(last, name) }), last...)
	numbered := map[string]Expr{}
	for i, name := range names {
		numbered[name] = Var(fmt.Sprint("x", i))
	}
	line := fmt.Sprintf("%s\t%d\t%d", operation, len(names), len(last))
	for _, s := range operands {
		line += "\t" + s.Formula().Substitute(numbered).Condition()
	}
	fmt.Fprintln(os.Stderr, line)
}
