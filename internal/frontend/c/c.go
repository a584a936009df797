// Package c reads the regions of a C file, between #pragma scop and #pragma endscop,
// into loop trees, and lists the loop nests that could be regions too. It only translates:
// what is affine is decided later.
//
// A file is read twice. The survey runs the preprocessor alone, to enforce the limits and to
// learn which regions are active and what each macro means there. Then modernc.org/cc/v4 parses
// and types the file. Its syntax tree has lost the macros, so each region is expanded once more
// here; matching the two token by token tells which constants came from a macro such as N.
//
// The output may be compiled with other -D flags than it was made with. So a region names its
// inputs by their source text, and lists as pins everything else that its translation relies on.
//
// Three types carry the work, each embedding the one before:
//
//	unit        the parsed file   c.go, survey.go, abridge.go; package cpp for the text as written
//	site        a region in it    region.go, nests.go, pragma.go, live.go, unseen.go
//	translator  its loop tree     translate.go, then stmt.go, loop.go, expr.go, object.go, pointer.go, inline.go
//
// The files stub*.go write a region out again, for a harness to run by itself.
package c

import (
	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/frontend/c/cpp"
	"polyloop/internal/loops"
)

// Options are the compiler flags that bear on the meaning of a file.
type Options struct {
	Includes []string // directories, as -I gives them
	Defines  []string // NAME or NAME=VALUE, as -D gives them
	// UnsignedChar makes plain char unsigned, as on Linux for arm64, whatever it is on the host.
	UnsignedChar bool

	// System stands for the compiler and its other flags. If it is nil, that is $CC, or else cc, gcc or clang.
	System *System
	Forced []string // headers, as -include gives them
	// LooseAliasing lets a store of any type change a pointer, as -fno-strict-aliasing does.
	LooseAliasing bool
	Wraps         bool // signed arithmetic wraps around, as under -fwrapv
}

// A unit is a parsed file with its headers.
type unit struct {
	*cpp.Source
	options     Options
	headers     map[string]*cpp.Source
	system      *System
	ast         *cc.AST
	definitions []*cc.FunctionDefinition
	history     *cpp.MacroHistory
	arms        []*cpp.Branch // of each item
	functions   map[*cc.FunctionDefinition]*function
	calls       *callGraph // made on demand
	analysed    int        // counts towards maxAnalysis

	unread   []omission                     // of the main file
	gaps     []gap                          // before each declaration at file scope
	gapCount map[*cc.FunctionDefinition]int // how many of them come before a function
	openMP   bool                           // the file has an OpenMP pragma
	// plans holds the offsets of the active plan pragmas that no region has taken.
	plans     map[int]bool
	nestPlans map[*loops.Nest][]cpp.Item
	hazards   []hazard
	origins   map[*loops.Region]map[string]origin // of the inputs, by Source
}

// Read translates the regions of the C file with the given name and text.
//
// An error is a *diag.Diagnostic and concerns the whole file. A region that cannot be translated
// has a Refusal.
func Read(name string, text []byte, opts Options) (*File, error) {
	file, problem := attempt(diag.Pos{File: name}, func() *File { return read(name, text, opts) })
	if problem != nil {
		return nil, problem
	}
	return file, nil
}

func read(name string, text []byte, opts Options) *File {
	main := cpp.NewSource(name, text)
	compiler := newCompiler(main, opts)
	found := runSurvey(compiler)
	reader := newAbridger(compiler, found.macros)
	ast := reader.read(found.complete, func() bool { return compiler.system.accepts(name, text, opts) })
	u := &unit{Source: main, options: opts, headers: compiler.headers, ast: ast, unread: reader.omissions[main], history: found.macros,
		arms: main.Branches(), functions: map[*cc.FunctionDefinition]*function{},
		plans: found.plans, nestPlans: map[*loops.Nest][]cpp.Item{},
		system: compiler.system, definitions: definitions(ast), origins: map[*loops.Region]map[string]origin{}}
	u.findGaps()
	u.studyPragmas()
	if found.rereads {
		u.hazards = append(u.hazards, hazard{0, len(text), diag.At(diag.Pos{File: name}, "the file includes itself")})
	}

	file := &loops.File{Name: name, Text: text, Taken: reader.dropped}
	regions := found.regions()
	for i := range regions {
		regions[i].directive = u.takeRegionPlans(regions[i].open.Item)
	}
	for _, marked := range regions {
		file.Regions = append(file.Regions, u.region(marked))
	}
	if len(file.Regions) == 0 {
		file.Nests = u.allNests()
	}
	u.checkPlansTaken(file)
	for name := range u.history.Definitions {
		file.Taken[name] = true
	}
	for name := range u.ast.Scope.Nodes {
		file.Taken[name] = true
	}
	return &File{File: file, SeesPositions: u.seesPositions(), Quoted: append(u.writtenHeaderNames(), found.computed...), unit: u}
}

// refuse gives up on the region, or outside one on the file. The hint may be empty.
func refuse(pos diag.Pos, hint, format string, args ...any) {
	panic(diag.At(pos, format, args...).WithHint("%s", hint))
}

// attempt returns the result of read, or the reason why it gave up.
// Other panics count as well, since cc/v4 meets some malformed input with one.
func attempt[T any](pos diag.Pos, read func() T) (result T, problem *diag.Diagnostic) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *diag.Diagnostic:
			problem = cause
		default:
			problem = diag.At(pos, "the C parser failed: %s", firstLine(cause)).
				WithHint("if a C compiler accepts this file, please report it as a bug")
		}
	}()
	return read(), nil
}
