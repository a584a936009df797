package cli_test

import (
	"errors"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"polyloop/internal/cli"
)

// prose returns the text of a page outside its blocks.
func (p page) prose() string { return regexp.MustCompile(fencedBlock).ReplaceAllString(p.text, "") }

// anchors returns the names of the page's headings, as GitHub makes them.
func (p page) anchors() []string {
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose(), -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for _, p := range pages {
		prose := regexp.MustCompile("`[^`]*`").ReplaceAllString(p.prose(), "code")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
			file, anchor := p.name, link[2]
			if link[1] != "" {
				file = path.Join(path.Dir(p.name), link[1])
			}
			isTarget := func(other page) bool { return other.name == file && slices.Contains(other.anchors(), anchor) }
			if _, err := os.Stat(path.Join(repository, file)); err != nil || anchor != "" && !slices.ContainsFunc(pages, isTarget) {
				t.Errorf("%s: [...%s leads nowhere", p.name, link[0])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages := manual(t)
	readme := pages[len(pages)-1]
	for _, p := range pages[:len(pages)-1] {
		if !strings.Contains(readme.text, "]("+p.name+")") {
			t.Errorf("%s has no link to %s", readme.name, p.name)
		}
	}
}

// TestFlagsOfTheManual checks the commands that stand in sentences and tables, and that no flag is left out.
func TestFlagsOfTheManual(t *testing.T) {
	var all string
	for _, p := range manual(t) {
		all += p.text
		for _, typed := range regexp.MustCompile("`polyloop ([a-z][^`]*)`").FindAllStringSubmatch(p.prose(), -1) {
			root := cli.Command()
			root.InitDefaultCompletionCmd()
			command, args, err := root.Find(strings.Fields(typed[1]))
			if err == nil {
				err = command.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", p.name, typed[0], err)
			}
		}
	}
	for _, command := range cli.Command().Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(all, "--"+flag.Name) && (flag.Shorthand == "" || !strings.Contains(all, "`-"+flag.Shorthand)) {
				t.Errorf("no page has --%s, of %s", flag.Name, command.Name())
			}
		})
	}
}

func TestArchitectureNamesEveryPackage(t *testing.T) {
	text, err := os.ReadFile(path.Join(repository, "docs/architecture.md"))
	entries, unread := os.ReadDir(path.Join(repository, "internal"))
	if err := errors.Join(err, unread); err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && !strings.Contains(string(text), "`internal/"+entry.Name()) {
			t.Errorf("internal/%s is not on the page", entry.Name())
		}
	}
}
