package report

import (
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// newTable returns a table without rules, whose header keeps its case.
func newTable(header ...any) table.Writer {
	style := table.Style{Box: table.BoxStyle{PaddingRight: "  "}}
	t := table.NewWriter()
	t.SetStyle(style)
	t.SuppressTrailingSpaces()
	if len(header) > 0 {
		t.AppendHeader(header)
	}
	return t
}

// tableRow returns some leading cells followed by the items.
func tableRow[T any](items []T, first ...any) table.Row {
	for _, item := range items {
		first = append(first, item)
	}
	return first
}

// alignRight aligns the columns from first to last, counted from 1.
func alignRight(t table.Writer, first, last int) {
	var columns []table.ColumnConfig
	for number := first; number <= last; number++ {
		columns = append(columns, table.ColumnConfig{Number: number, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
}
