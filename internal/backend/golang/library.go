// Package golang spells kernels as Go and Go assembly.
//
// A region comes in up to three variants: for AVX-512, for AVX2, and without vectors. Each
// becomes a function that returns true if it did the work, and false, having written nothing,
// if the user's own statements must run. Checks, scratch memory, goroutines and the outer
// loops are Go; the loops with vectors are assembly (package amd64).
package golang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"polyloop/internal/backend/golang/amd64"
	"polyloop/internal/backend/uses"
	"polyloop/internal/diag"
	frontend "polyloop/internal/frontend/golang"
	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// A Package says where the generated code is to stand.
type Package struct {
	Prefix     string          // begins each generated name, and differs between source files
	Taken      map[string]bool // the names that the package declares
	NoAssembly bool            // the package can hold none
}

// A Library collects the kernels of one source file.
type Library struct {
	Package
	helpers []helper
	globals map[string]bool
	code    code
}

// code is the text of the generated declarations, by where they can be compiled.
type code struct {
	portable string
	amd64    string // beside the assembly
	other    string // in its place
	routines []*amd64.Code
}

// NewLibrary returns an empty library.
func NewLibrary(p Package) *Library {
	l := &Library{Package: p, helpers: readHelpers(p.Prefix), globals: map[string]bool{}}
	for _, h := range l.helpers {
		l.globals[h.name] = true
	}
	for _, name := range []string{"Trace", "Tracer", "Silent", "Level", "DetectLevel", "Outside"} {
		l.globals[l.helper(name)] = true
	}
	return l
}

// A Variant is a region's kernel for one target.
type Variant struct {
	Target target.Target
	Kernel *loops.Kernel
	Fuse   bool // a product may be added without being rounded first
}

// An Entry is what a call site needs to run a region's fast path.
type Entry struct {
	// Gate is a cheap test, which the compiler can inline, of whether Run is worth calling.
	// It has no Name if Run always is.
	Gate Function
	Run  Function
	// Dropped says why each variant that could not be spelled was left out.
	Dropped []error
}

// A Function is a generated function with a bool result.
type Function struct {
	Name   string
	Inputs []Input
}

// An Input is a parameter. Unless a flag says otherwise, it is a value of the variable's Type.
type Input struct {
	*loops.Var
	ByAddress bool // an unsafe.Pointer
	Size      bool // an int: the capacity of an array, in bytes
}

// Add spells the variants of one region, and sets their Code. It fails only if none can be spelled.
func (l *Library) Add(variants ...Variant) (Entry, error) {
	if err := l.checkPredeclared(); err != nil {
		return Entry{}, err
	}
	if len(variants) == 0 {
		return Entry{}, errors.New("the region has no kernel")
	}
	region := variants[0].Kernel.Region
	entry, name := Entry{}, l.global(l.Prefix+exported(region.Func))
	var spelled []*kernel
	for _, v := range slices.SortedStableFunc(slices.Values(variants), byPreference) {
		if len(spelled) > 0 && spelled[len(spelled)-1].level == level(v) {
			continue
		}
		whole := v.Kernel
		v.Kernel = uses.WithoutUnused(whole)
		k, err := l.kernel(name, v)
		if err != nil {
			entry.Dropped = append(entry.Dropped, fmt.Errorf("%s: %w", v.Target.Name, err))
			continue
		}
		spelled, whole.Code = append(spelled, k), k.text
	}
	if len(spelled) == 0 {
		return Entry{}, errors.Join(entry.Dropped...)
	}
	entry.Gate, entry.Run = l.gate(name, spelled), l.dispatch(name, region, spelled)
	return entry, nil
}

// level returns the x86-64 level that a variant needs, or 0 if it runs anywhere.
func level(v Variant) int {
	if !hasVectors(v.Kernel.Body...) {
		return 0
	}
	return map[target.ISA]int{target.AVX2: 3, target.AVX512: 4}[v.Target.ISA]
}

// byPreference puts the widest vectors first and, of kernels without any, the one that was planned so.
func byPreference(a, b Variant) int {
	return cmp.Or(cmp.Compare(level(b), level(a)), cmp.Compare(a.Target.VectorBytes, b.Target.VectorBytes))
}

// place returns FILE:LINE of a region.
func place(r *loops.Region) string { return diag.Pos{File: r.Pos.File, Line: r.Pos.Line}.String() }

// Traced wraps the condition under which a region's fast path has run, so that a build with
// the tag polyloop_trace reports it.
func (l *Library) Traced(region *loops.Region, condition string) string {
	return fmt.Sprintf("%s.ran(%q, %s)", l.helper("Trace"), place(region), condition)
}

// The tracer gets its method from an embedded type, unless the trace part declares one that hides it.
const (
	silentTracer = `// @Trace reports which version of a region ran, in a build with -tags polyloop_trace.
var @Trace @Tracer

type @Tracer struct{ @Silent }

type @Silent struct{}

func (@Silent) ran(_ string, optimised bool) bool { return optimised }
`
	printingTracer = `func (@Tracer) ran(place string, optimised bool) bool {
version := "original"
if optimised {
version = "optimised"
}
_, _ = os.Stderr.WriteString("polyloop: " + place + ": " + version + "\n")
return optimised
}
`
)

// A Part is the content of one generated file, but for its header, package clause and layout.
type Part struct {
	Suffix     string // of the file's name
	Constraint string // for its //go:build line; empty if it is always built
	Imports    []Import
	Text       string
}

// An Import is a package and the name by which a part knows it.
type Import = frontend.Import

// Parts returns the files that define all that has been added, and the helpers that the code of its callers needs.
func (l *Library) Parts(callers string) []Part {
	const assembles = "amd64 && gc && !purego"
	beside := l.code.amd64
	if beside != "" {
		beside += l.prefixed(cpuDeclarations)
	}
	portable := l.code.portable + l.helpersFor(callers+l.withBuiltins(l.code.portable+beside)) + l.prefixed(silentTracer)
	parts := []Part{l.goPart(".go", "", portable), l.goPart("_trace.go", "polyloop_trace", l.prefixed(printingTracer))}
	if len(l.code.routines) == 0 {
		return parts
	}
	return append(parts,
		l.goPart("_amd64.go", assembles, beside),
		Part{Suffix: "_amd64.s", Constraint: assembles, Text: amd64.File(l.Prefix, l.code.routines...)},
		l.goPart("_other.go", "!amd64 || !gc || purego", l.code.other))
}

func (l *Library) prefixed(template string) string {
	return strings.ReplaceAll(template, "@", l.Prefix)
}
