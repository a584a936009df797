//go:build !presburger_record

package presburger

// recording is set in a build that prints its operations; see record.go.
const recording = false

func record(string, []string, ...Set) {}
