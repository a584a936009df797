package c

import (
	"fmt"

	"polyloop/internal/loops"
)

// rowType is the type through which a row pointer is read, whatever qualifiers the user gave it.
func (l *library) rowType(element loops.Type) string {
	return l.define(scalarSection, typeTag(element)+"_row", "typedef "+l.elementType(element)+" *__attribute__((__may_alias__)) @;")
}

// testApart gives up unless the written spans overlap nothing.
func (f *function) testApart(spans []loops.Span) {
	list := f.newName("spans")
	f.line("const %s %s[] = {", f.spanType(), list)
	for _, s := range spans {
		rows := "0, 0, 0"
		if s.Rows != nil {
			rows = fmt.Sprintf("(const void *)%s, %s, %s", f.scope.lookup(s.Rows).name, f.converted(s.First).text, f.converted(s.Last).text)
		}
		written := 0
		if s.Written {
			written = 1
		}
		f.line("  {%s, %s, %s, %d},", rows, f.expr(s.Begin).text, f.expr(s.End).text, written)
	}
	f.line("};")
	f.giveUpIf(fmt.Sprintf("!%s(%s, %d)", f.apart(), list, len(spans)))
}

func (l *library) spanType() string {
	return l.define(scalarSection, "span", `typedef struct {
  const `+l.elementType(loops.Uint64)+` *$rows; /* null for one range of addresses */
  long $first, $last;
  unsigned long $begin, $end;
  int $written;
} @;`)
}

// apart returns a helper that lists the ranges, sorts them by their starts, and sweeps over them.
// It is a merge sort of the runs that are in order already, as rows mostly are.
func (l *library) apart() string {
	span := l.spanType()
	interval := l.define(scalarSection, "range", "typedef struct { unsigned long $begin, $end, $written; } @;")
	run := l.helper(scalarSection, "long", "run_end", "const "+interval+" *$list, long $at, long $count",
		"while (++$at < $count && $list[$at - 1].$begin <= $list[$at].$begin) {}",
		"return $at < $count ? $at : $count;")
	sorted := l.helper(scalarSection, interval+" *", "sorted", interval+" *$list, "+interval+" *$spare, long $count",
		"while ("+run+"($list, 0, $count) < $count) {",
		"  "+interval+" *const $merged = $spare;",
		"  for (long $at = 0; $at < $count;) {",
		"    const long $middle = "+run+"($list, $at, $count), $stop = "+run+"($list, $middle, $count);",
		"    for (long $a = $at, $b = $middle; $at < $stop; $at++)",
		"      $merged[$at] = $list[$b == $stop || ($a < $middle && $list[$a].$begin <= $list[$b].$begin) ? $a++ : $b++];",
		"  }",
		"  $spare = $list, $list = $merged;",
		"}",
		"return $list;")
	return l.helper(scalarSection, "int", "apart", "const "+span+" *$spans, int $n",
		"long $count = 0, $at = 0;",
		"unsigned long $reach = 0, $dirty = 0;",
		"for (const "+span+" *$s = $spans; $s < $spans + $n; $s++)",
		"  $count += $s->$last < $s->$first ? 0 : $s->$last - $s->$first + 1;",
		interval+" *const $memory = (void *)"+l.allocator()+"("+l.saturatingProduct("$count", "2 * sizeof *$memory")+");",
		"if (!$memory)",
		"  return 0;",
		"for (const "+span+" *$s = $spans; $s < $spans + $n; $s++)",
		"  for (long $row = $s->$first; $row <= $s->$last; $row++) {",
		"    const unsigned long $start = $s->$rows ? $s->$rows[$row] : 0;",
		"    $memory[$at++] = ("+interval+"){$start + $s->$begin, $start + $s->$end, $s->$written};",
		"  }",
		"const "+interval+" *$r = "+sorted+"($memory, $memory + $count, $count);",
		"for (; $count > 0 && $r->$begin <= $r->$end && $r->$begin >= ($r->$written ? $reach : $dirty); $count--, $r++) {",
		"  $reach = $r->$end > $reach ? $r->$end : $reach;",
		"  $dirty = $r->$written ? $r->$end : $dirty;",
		"}",
		"__builtin_free($memory);",
		"return $count == 0;")
}
