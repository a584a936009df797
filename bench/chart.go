package main

import (
	"cmp"
	"html/template"
	"io"
	"math"
	"slices"
)

// A result is one row of the table.
type result struct {
	Kernel string
	Ratio  float64 // of the fastest peer's time to polyloop's
}

const chartTemplate = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {{y (len .Rows) 44}}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="10" y="20" font-size="14" font-weight="bold">{{.Title}}</text>
{{- range .Ticks}}
<path d="M{{x .}} 32V{{y (len $.Rows) 24}}" stroke="#ddd"/><text x="{{x .}}" y="{{y (len $.Rows) 38}}" text-anchor="middle" fill="#555">{{.}}x</text>
{{- end}}
{{- range $i, $_ := .Rows}}
<text x="120" y="{{y $i 36}}" text-anchor="end">{{.Kernel}}</text>
<path d="M{{x 1}} {{y $i 32}}H{{x .Ratio}}" stroke-width="11" stroke="{{if lt .Ratio 1.0}}#c0392b{{else}}#2a6fb0{{end}}"/>
<text x="{{x (atLeastOne .Ratio)}}" y="{{y $i 36}}" dx="4">{{printf "%.1f" .Ratio}}</text>
{{- end}}
</svg>
`

// chart draws the results as bars on a logarithmic scale, best first.
func chart(w io.Writer, title string, results []result) error {
	const left, width, rowHeight = 130, 550, 16
	rows := slices.SortedStableFunc(slices.Values(results), func(a, b result) int { return cmp.Compare(b.Ratio, a.Ratio) })
	lowest, highest := min(math.Floor(math.Log2(rows[len(rows)-1].Ratio)), 0), max(math.Ceil(math.Log2(rows[0].Ratio)), 1)
	var ticks []float64
	for power := lowest; power <= highest; power++ {
		ticks = append(ticks, math.Exp2(power))
	}
	return template.Must(template.New("chart").Funcs(template.FuncMap{
		"x":          func(ratio float64) int { return left + int(width*(math.Log2(ratio)-lowest)/(highest-lowest)) },
		"y":          func(row, offset int) int { return 8 + row*rowHeight + offset },
		"atLeastOne": func(ratio float64) float64 { return max(ratio, 1) },
	}).Parse(chartTemplate)).Execute(w, struct {
		Title string
		Rows  []result
		Ticks []float64
	}{title, rows, ticks})
}
