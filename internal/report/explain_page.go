package report

import (
	"html/template"
	"io"
	"path/filepath"
	"strings"

	"polyloop/internal/report/explanation"
)

// ExplanationPage writes an explanation as a page. The template lays out the words and
// tables, and the scripts draw each region's Picture.
func ExplanationPage(w io.Writer, file *explanation.File) error {
	return page{Name: "explain", Title: filepath.Base(file.Name) + " · polyloop explain", Data: file, Funcs: template.FuncMap{
		"join":   strings.Join,
		"add":    func(a, b int) int { return a + b },
		"base":   filepath.Base,
		"verb":   accessVerb,
		"kinds":  dependenceKinds,
		"sample": sampleText,
		"dedent": dedent,
	}}.write(w)
}

// dedent removes the indentation that all lines have.
func dedent(lines []string) []string {
	margin := -1
	for _, line := range lines {
		if text := strings.TrimLeft(line, " \t"); text != "" && (margin < 0 || len(line)-len(text) < margin) {
			margin = len(line) - len(text)
		}
	}
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = line[max(min(margin, len(line)), 0):]
	}
	return trimmed
}
