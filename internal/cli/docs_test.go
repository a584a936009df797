package cli_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"polyloop/internal/testenv"
)

var refreshDocs = flag.Bool("refresh-docs", false, "write the output that commands give now into the pages")

const repository = "../.."

// TestDocs runs the commands in the "console" blocks of the manual, and compares what they print.
//
// A command follows "$ ", and goes on in lines that begin with "> ". Those of one page run in
// order, in a directory that holds a copy of examples/. Below a command stand its standard output and
// error, and "[exit status N]" if it fails. There, "..." stands for any text in a line, and as a
// line of its own for any lines.
func TestDocs(t *testing.T) {
	for _, page := range []string{"README.md", "docs/tutorial.md", "docs/plans.md", "docs/calc.md", "docs/explain.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			checkPage(t, filepath.Join(repository, page))
		})
	}
}

func checkPage(t *testing.T, path string) {
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
		t.Fatal(err)
	}
	commands := 0
	refreshed := regexp.MustCompile("(?ms)^```console\n.*?^```$").ReplaceAllStringFunc(string(page), func(block string) string {
		parts := strings.Split(strings.TrimSuffix(block, "\n```"), "\n$ ")
		for i := 1; i < len(parts); i++ {
			parts[i] = checkCommand(t, dir, parts[i])
			commands++
		}
		return strings.Join(parts, "\n$ ") + "\n```"
	})
	if commands == 0 {
		t.Error("the page has no command")
	}
	if *refreshDocs {
		if err := os.WriteFile(path, []byte(refreshed), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// checkCommand takes a command with its output, and returns it with the right output.
func checkCommand(t *testing.T, dir, example string) string {
	typed := regexp.MustCompile(`^.*(\n> .*)*`).FindString(example)
	shown, printed := example[len(typed):], runTyped(t, dir, strings.ReplaceAll(typed, "\n> ", "\n"))
	if matchesShown(shown, printed) {
		return example
	}
	if !*refreshDocs {
		t.Errorf("$ %s\nprints:%s\nbut the page shows:%s\nIf that is right, run this test with -refresh-docs.", typed, printed, shown)
	}
	if rest, cut := strings.CutPrefix(shown, "\n...\n"); cut { // keep leaving out the beginning
		first, _, _ := strings.Cut(rest, "\n")
		if i := strings.Index(printed+"\n", "\n"+first+"\n"); i >= 0 {
			printed = "\n..." + printed[i:]
		}
	}
	return typed + printed
}

// runTyped returns the lines that a command prints, each after a line break.
func runTyped(t *testing.T, dir, line string) string {
	command := exec.Command(testenv.Tool(t, "sh"), "-c", line)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		output = fmt.Appendf(output, "[%v]", exit)
	} else if err != nil {
		t.Fatal(err)
	}
	var printed string
	for line := range bytes.Lines(output) {
		printed += "\n" + strings.TrimRight(string(line), " \n")
	}
	return strings.TrimRight(printed, "\n")
}

func matchesShown(shown, printed string) bool {
	pattern := ""
	for _, line := range strings.Split(strings.TrimRight(shown, "\n"), "\n")[1:] {
		if strings.TrimSpace(line) == "..." {
			pattern += `(\n.*)*`
		} else {
			pattern += `\n` + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
		}
	}
	return regexp.MustCompile("^" + pattern + "$").MatchString(printed)
}

func TestShownOutput(t *testing.T) {
	for shown, want := range map[string]bool{
		"\ntook 3 s\n(done)": true, "\ntook ... s\n...": true, "\n...\n(done)\n": true,
		"": false, "\ntook ...": false, "\ntook 4 s\n(done)": false, "\n(done)": false,
	} {
		if got := matchesShown(shown, "\ntook 3 s\n(done)"); got != want {
			t.Errorf("%q: got %t", shown, got)
		}
	}
}
