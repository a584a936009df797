package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"polyloop/internal/cli"
)

func TestWrite(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"polyloop.bash", "_polyloop", "polyloop.fish", "polyloop.ps1"} {
		if script, err := os.ReadFile(filepath.Join(dir, "completions", name)); !strings.Contains(string(script), "__complete") {
			t.Errorf("%s does not ask the program for completions: %v", name, err)
		}
	}
	front := readPage(t, dir, "polyloop")
	for _, command := range cli.Command().Commands() {
		name := "polyloop-" + command.Name()
		if !strings.Contains(front, name+"(1)") {
			t.Errorf("polyloop(1) does not refer to %s(1)", name)
		}
		page := readPage(t, dir, name)
		wanted := strings.Split(command.Long+"\n"+command.Example, "\n")
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(flag)
			wanted = append(wanted, "--"+flag.Name, usage)
		})
		for _, text := range wanted {
			if !strings.Contains(page, strings.ReplaceAll(text, `\`, `\\`)) {
				t.Errorf("%s(1) lacks %q", name, text)
			}
		}
	}
}

func readPage(t *testing.T, dir, name string) string {
	t.Helper()
	file, err := os.Open(filepath.Join(dir, "man", name+".1.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	reader, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	page, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), `\&`, "") // which has no width
}
