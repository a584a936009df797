// Package report shows results as text, as JSON and as HTML pages. It computes nothing:
// each view reads the structure that a lower package, or explanation, has filled in.
package report

import (
	"encoding/json"
	"io"
	"strings"
)

// JSON writes a result as indented JSON, leaving characters such as < as they are.
func JSON(w io.Writer, result any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// indented puts a prefix before each line of text that is not empty, and ends the last line.
func indented(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			out.WriteString(prefix + line)
		}
		out.WriteByte('\n')
	}
	return out.String()
}
