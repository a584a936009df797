package launcher

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	backend "polyloop/internal/backend/c"
	frontend "polyloop/internal/frontend/c"
)

// A copy is compiled in a directory of its own, since the source's may be read-only or watched:
//
//	DIR/a.c                           has #include "polyloop-home/a.h" for "a.h"
//	DIR/polyloop-home -> /project/src
//
// An -iquote flag would be simpler, but would also change what the headers' own includes find.
// Prefix maps take DIR out of __FILE__, __BASE_FILE__ and the debug information.
const homeLink = "polyloop-home"

// home returns the source's directory as the compiler prefixes it to names: "src/", or "".
func (r *rewrite) home() string {
	dir, _ := filepath.Split(r.name)
	return dir
}

func (r *rewrite) copyName() string { return filepath.Join(r.dir, filepath.Base(r.name)) }

// redirect returns the edits that lead the copy to the headers beside the source.
func (r *rewrite) redirect(headers []frontend.HeaderName) []backend.Edit {
	var edits []backend.Edit
	for _, h := range headers {
		switch {
		case filepath.IsAbs(h.Name):
		case isFile(r.home()+h.Name) || isFile(r.home()+h.Name+".gch"):
			edits = append(edits, backend.Edit{Start: h.Start, End: h.End, Text: `"` + homeLink + "/" + h.Name + `"`})
		default:
			r.elsewhere = append(r.elsewhere, h.Name)
		}
	}
	return edits
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// stage writes the copy below a temporary directory.
func (r *rewrite) stage(parent string) error {
	if strings.Contains(parent+r.home(), "=") {
		return fmt.Errorf("a prefix map cannot hold the = in %s or %s", r.home(), parent)
	}
	source, err := os.Stat(r.name)
	if err != nil {
		return err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp(parent, ""); err != nil {
		return err
	}
	home := r.home()
	if !filepath.IsAbs(home) {
		home = cwd + string(filepath.Separator) + home // Join would take .. back through a link
	}
	if err := cmp.Or(
		os.WriteFile(r.copyName(), r.result.Output, 0o600),
		os.Chtimes(r.copyName(), source.ModTime(), source.ModTime()), // for __TIMESTAMP__
		os.Symlink(home, filepath.Join(r.dir, homeLink)),
	); err != nil {
		return err
	}
	if i := slices.IndexFunc(r.elsewhere, func(name string) bool { return isFile(filepath.Join(r.dir, name)) }); i >= 0 {
		return fmt.Errorf("its copy would find another %s", r.elsewhere[i])
	}
	return nil
}

// withCopies returns the command that builds the copies, with no warnings and no dependency files.
func (c *command) withCopies(changed []*rewrite, dir string) []string {
	var words []string
	for _, a := range c.arguments {
		if i := slices.IndexFunc(changed, func(r *rewrite) bool { return r.argument == a }); i >= 0 {
			words = append(words, changed[i].copyName())
		} else if a.role != dependency {
			words = append(words, a.words...)
		}
	}
	for _, r := range changed {
		headerHome := r.home()
		if headerHome == "" && r.clang > 0 {
			headerHome = "./"
		}
		words = slices.Concat(words, c.renaming(r.dir+"/", r.home()), c.renaming(filepath.Join(r.dir, homeLink)+"/", headerHome))
	}
	words = append(words, "-w")
	// Since version 15, a map has clang drop the ./ from every __FILE__.
	if changed[0].clang >= 15 && c.last("-ffile-prefix-map", "-fmacro-prefix-map") == "" {
		words = append(words, "-fno-file-reproducible")
	}
	response := filepath.Join(dir, "arguments")
	if c.responds && os.WriteFile(response, []byte(joinResponse(words)), 0o600) == nil {
		words = []string{"@" + response}
	}
	return slices.Concat(c.compiler, words)
}

// renaming returns the flags that give the files under one prefix the names that they would have
// under another. A compiler applies only one map to a name, so the user's are composed with it.
func (c *command) renaming(from, to string) []string {
	var flags []string
	for _, kind := range []string{"-fmacro-prefix-map", "-fdebug-prefix-map"} {
		whole, parts := to, []string{}
		for _, a := range c.with(prefixMap) {
			flag, mapping, _ := strings.Cut(a.words[0], "=")
			old, replacement, _ := strings.Cut(mapping, "=")
			if flag != kind && flag != "-ffile-prefix-map" {
				continue
			}
			if rest, found := strings.CutPrefix(to, old); found {
				whole, parts = replacement+rest, nil // the last map that fits counts
			} else if rest, found := strings.CutPrefix(old, to); found && !filepath.IsAbs(rest) {
				parts = append(parts, kind+"="+from+rest+"="+replacement)
			}
		}
		flags = append(append(flags, kind+"="+from+"="+whole), parts...)
	}
	return flags
}
