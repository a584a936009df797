package cli_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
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

// TestDocs runs the commands of the manual. Those of one page run in order, in a directory that
// holds a copy of examples/.
//
// A "console" block shows commands with what they print. A command follows "$ ", and goes on in
// lines that begin with "> ". Below it stand its standard output and error, and "[exit status N]"
// if it fails. There, "..." stands for any text in a line, such as a timing, and as a line of its
// own for any lines.
//
// An "sh" block is a script that must succeed. A command in any other block fails the test.
func TestDocs(t *testing.T) {
	for _, page := range manual(t) {
		t.Run(page.name, func(t *testing.T) {
			t.Parallel()
			checkPage(t, page)
		})
	}
}

// A page is a file of the manual, under its name in the repository.
type page struct{ name, text string }

func manual(t *testing.T) []page {
	root := os.DirFS(repository)
	names, err := fs.Glob(root, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	var pages []page
	for _, name := range append(names, "README.md") {
		text, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, page{name, string(text)})
	}
	return pages
}

// fencedBlock matches the language and the lines of a block.
const fencedBlock = "(?ms)^ *```(\\w*)\n(.*?)\n *```$"

func checkPage(t *testing.T, p page) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
		t.Fatal(err)
	}
	refreshed := p.text
	for _, block := range regexp.MustCompile(fencedBlock).FindAllStringSubmatch(p.text, -1) {
		switch language, body := block[1], block[2]; {
		case language == "console":
			refreshed = strings.Replace(refreshed, body, checkSession(t, dir, body), 1)
		case language == "sh":
			checkScript(t, dir, body)
		case holdsCommand(body):
			t.Errorf("no test runs this block; mark it as console or sh:\n%s", body)
		}
	}
	if *refreshDocs && refreshed != p.text {
		if err := os.WriteFile(filepath.Join(repository, p.name), []byte(refreshed), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func holdsCommand(block string) bool {
	return regexp.MustCompile(`(?m)^ *(\$|polyloop|go|gcc|clang|cc|make|cmake|sudo) [^=:]`).MatchString(block)
}

// prelude keeps the commands short, and inside their directory. What measures does so briefly, at a
// small size n. What would build the repository only resolves its package. Left out are the tests
// themselves, and the making and installing of packages.
const prelude = `set -e
polyloop() {
  case $1 in
  bench) set -- "$@" -p n=64 --rounds 6 ;;
  profile) set -- "$@" -p n=64 --serial ;;
  tune) set -- "$@" -p n=64 --budget 1s ;;
  esac
  command polyloop "$@"
}
go() {
  case $1 in
  test) ;;
  install | run) command go -C "$REPOSITORY" list "$2" ;;
  *) command go "$@" ;;
  esac
}
goreleaser() { :; }
sudo() { :; }
`

func checkScript(t *testing.T, dir, script string) {
	if printed, succeeded := runTyped(t, dir, script); !succeeded {
		t.Errorf("%s\nprints:%s", script, printed)
	}
}

// checkSession takes the lines of a console block, and returns them with the right output.
func checkSession(t *testing.T, dir, session string) string {
	examples, found := strings.CutPrefix(session, "$ ")
	if !found {
		t.Fatalf("this block does not begin with a command:\n%s", session)
	}
	var checked []string
	for example := range strings.SplitSeq(examples, "\n$ ") {
		checked = append(checked, "$ "+checkCommand(t, dir, example))
	}
	return strings.Join(checked, "\n")
}

// checkCommand takes a command with its output, and returns it with the right output.
func checkCommand(t *testing.T, dir, example string) string {
	typed := regexp.MustCompile(`^.*(\n> .*)*`).FindString(example)
	shown := example[len(typed):]
	printed, _ := runTyped(t, dir, strings.ReplaceAll(typed, "\n> ", "\n"))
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
func runTyped(t *testing.T, dir, line string) (printed string, succeeded bool) {
	for _, tool := range regexp.MustCompile(`\b(gcc|make|cmake)\b`).FindAllString(line, -1) {
		testenv.Tool(t, tool)
	}
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(testenv.Tool(t, "bash"), "-c", prelude+line)
	command.Dir, command.Env = dir, append(os.Environ(), "REPOSITORY="+root, "CC=cc")
	output, err := command.CombinedOutput()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		output = fmt.Appendf(output, "[%v]", exit)
	} else if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(output) {
		printed += "\n" + strings.TrimRight(string(line), " \n")
	}
	return strings.TrimRight(printed, "\n"), err == nil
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

func TestCommandsAreNoticed(t *testing.T) {
	for block, want := range map[string]bool{
		"$ ls": true, "# first\n  polyloop opt a.c": true, "make CC=cc": true,
		"polyloop: a.c:7: optimised": false, "version(1)": false, "cc = 1;": false,
	} {
		if got := holdsCommand(block); got != want {
			t.Errorf("%q: got %t", block, got)
		}
	}
}
