package golang

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	frontend "polyloop/internal/frontend/golang"
	"polyloop/internal/loops"
)

// Twins writes the functions that the directives of one file ask for. A twin is a copy of the
// user's function in which each optimised region has become
//
//	if !(pins && gate(sizes) && kernel(inputs)) {
//		the user's statements
//	}
//
// So whatever a kernel declines, every panic included, is left to the user's own text.
type Twins struct {
	source  *frontend.File
	library *Library
	sites   []site
}

// A site is a region with the text that goes before it.
type site struct {
	*loops.Region
	opening string
}

// NewTwins starts on the twins of a file that has directives.
func NewTwins(source *frontend.File) *Twins {
	return &Twins{source: source, library: NewLibrary(Package{Prefix: source.Prefix, Taken: source.Taken, NoAssembly: !HoldsAssembly(source)})}
}

// HoldsAssembly reports whether assembly may be generated beside a file. The go command
// allows none with cgo, and has none that is for tests only.
func HoldsAssembly(source *frontend.File) bool {
	return !source.Cgo && !strings.HasSuffix(source.Name, "_test.go")
}

// Add gives a region a fast path. It fails only if none of the variants can be spelled.
func (t *Twins) Add(variants ...Variant) (Entry, error) {
	// The output is the same from whichever directory the file is named.
	region := *variants[0].Kernel.Region
	region.Pos.File = filepath.Base(region.Pos.File)
	if slices.ContainsFunc(t.sites, func(s site) bool { return straddles(s.Region, &region) || straddles(&region, s.Region) }) {
		return Entry{}, errors.New("the loops are grouped in another way for another type")
	}
	moved := slices.Clone(variants)
	for i, v := range variants {
		kernel := *v.Kernel
		kernel.Region, moved[i].Kernel = &region, &kernel
	}
	entry, err := t.library.Add(moved...)
	for i, v := range variants {
		v.Kernel.Code = moved[i].Kernel.Code
	}
	if err == nil {
		t.sites = append(t.sites, site{&region, t.opening(&region, entry)})
	}
	return entry, err
}

// straddles reports whether a ends inside b, but begins before it. The regions for the instances
// of a generic function may only nest.
func straddles(a, b *loops.Region) bool { return a.Start < b.Start && b.Start < a.End && a.End < b.End }

// opening spells the if around a region. A kernel gets the address of a copy of each local
// that it assigns, since Go keeps no variable in a register once its address is taken.
func (t *Twins) opening(region *loops.Region, entry Entry) string {
	var locals, copies []string
	call := func(f Function) string {
		var args []string
		for _, in := range f.Inputs {
			switch {
			case in.Size:
				args = append(args, t.support("Capacity", in.Source))
			case !in.ByAddress:
				args = append(args, fmt.Sprintf("%v(%s)", in.Type, in.Source))
			case in.Rank > 0:
				args = append(args, t.support("Data", in.Source))
			case in.Shared:
				args = append(args, t.support("Address", "&"+in.Source))
			default:
				if !slices.Contains(locals, in.Source) {
					locals, copies = append(locals, in.Source), append(copies, t.copyName(in.Name, copies))
				}
				args = append(args, t.support("Address", "&"+copies[slices.Index(locals, in.Source)]))
			}
		}
		return f.Name + "(" + strings.Join(args, ", ") + ")"
	}
	tests := []string{strings.Join(append([]string{t.library.helper("Is64Bit")}, region.Pins...), " && ")}
	if entry.Gate.Name != "" {
		tests = append(tests, call(entry.Gate))
	}
	for _, grid := range region.Grids {
		tests = append(tests, t.support("IsGrid", grid))
	}
	ran := t.library.Traced(region, strings.Join(append(tests, call(entry.Run)), " &&\n"))
	after := region.Epilogue
	if from, to := strings.Join(locals, ", "), strings.Join(copies, ", "); from != "" {
		ran, after = to+" := "+from+"; "+ran, append([]string{from + " = " + to}, after...)
	}
	if len(after) == 0 {
		return "if !" + ran + " {\n"
	}
	return "if " + ran + " {\n" + strings.Join(after, "\n") + "\n} else {\n"
}

func (t *Twins) support(name, argument string) string {
	return callOf(t.library.helper(name), argument).text
}

// copyName returns a name that hides nothing which the user's statements mention.
func (t *Twins) copyName(name string, others []string) string {
	return numbered("new"+exported(name), func(name string) bool {
		return slices.Contains(others, name) || strings.Contains(string(t.source.Text), name) || t.source.Taken[name]
	})
}

// twin returns the definition of the twin of f.
func (t *Twins) twin(f *frontend.Function) string {
	sites := slices.DeleteFunc(slices.Clone(t.sites), func(s site) bool { return s.Start < f.Start || s.End > f.End })
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	insertions := map[int]string{}
	for _, s := range sites {
		insertions[s.Start] += s.opening
		insertions[s.End] += "\n}"
	}
	var out strings.Builder
	if len(sites) > 0 {
		fmt.Fprintf(&out, "// %s does what %s does, with faster loops.\n", f.Twin, f.Name)
	} else {
		fmt.Fprintf(&out, "// %s is a copy of %s, in which no loop could be made faster.\n", f.Twin, f.Name)
	}
	text, copied := string(t.source.Text), f.NameStart+len(f.Name)
	out.WriteString(text[f.Start:f.NameStart] + f.Twin)
	for _, offset := range slices.Sorted(maps.Keys(insertions)) {
		out.WriteString(text[copied:offset] + insertions[offset])
		copied = offset
	}
	out.WriteString(text[copied:f.End] + "\n\n")
	return out.String()
}
