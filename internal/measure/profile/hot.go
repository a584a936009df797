package profile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"polyloop/internal/harness"
	"polyloop/internal/measure/asm"
)

// A HotLoop is the innermost loop in which most samples fall.
type HotLoop struct {
	Function string `json:"function"`
	// Share is that of all samples. Without samples it is nil, and the loop is a guess.
	Share        *float64      `json:"share"`
	Instructions []Instruction `json:"instructions"`
	Forks        bool          `json:"forks"` // there is more than one way through it
	Mix          asm.Mix       `json:"mix"`
	Chain        asm.Chain     `json:"chain"`

	// trip is the hottest way through the loop, which leaves out such blocks as the one that
	// sets errno for a square root. Mix and Chain describe it.
	trip []asm.Instruction
}

// An Instruction is one of the hot loop, with the source line that it comes from.
type Instruction struct {
	Address uint64   `json:"address"`
	Text    string   `json:"text"`
	Share   *float64 `json:"share"`
	OnChain bool     `json:"onChain,omitempty"`
	File    string   `json:"file,omitempty"`
	Line    int      `json:"line,omitempty"`
	Source  string   `json:"source,omitempty"`
}

// sampledLoop returns the hottest loop of the hottest function that has one.
func sampledLoop(ctx context.Context, binary string, sampling *Sampling) (*HotLoop, error) {
	for _, f := range sampling.Functions {
		if f.Library != "" || f.Name == "" || f.Share < 0.01 {
			continue
		}
		found, err := asm.Disassemble(ctx, binary, f.Name)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			if loop := hottestIn(found[0], f.byOffset); loop != nil {
				return loop, nil
			}
		}
	}
	return nil, errors.New("the samples fall in no loop of the region")
}

func hottestIn(f asm.Function, byOffset map[uint64]float64) *HotLoop {
	shares := make([]float64, len(f.Code))
	for i, in := range f.Code {
		shares[i] = byOffset[in.Address-f.Code[0].Address]
	}
	// A sample counts for its innermost loop alone, or an outer loop would always win.
	flow, own, loops := asm.FlowOf(f.Code), map[int]float64{}, map[int][]int{}
	for i, share := range shares {
		if share == 0 {
			continue
		}
		if loop, depth := flow.LoopAround(i); depth > 0 {
			key := loop[0]*len(shares) + len(loop)
			own[key], loops[key] = own[key]+share, loop
		}
	}
	if len(own) == 0 {
		return nil
	}
	hottest := slices.MaxFunc(slices.Sorted(maps.Keys(own)), func(a, b int) int { return cmp.Compare(own[a], own[b]) })
	return describe(f, flow, loops[hottest], shares)
}

// guessedLoop stands in where nothing can be sampled. It takes the most deeply nested loop of the
// wanted functions, and of several the one with the most arithmetic.
func guessedLoop(ctx context.Context, binary string, wanted func(function string) bool) (*HotLoop, error) {
	functions, err := asm.Disassemble(ctx, binary, "")
	if err != nil {
		return nil, err
	}
	var best *HotLoop
	var bestRank []int
	for _, f := range slices.DeleteFunc(functions, func(f asm.Function) bool { return !wanted(f.Name) }) {
		flow := asm.FlowOf(f.Code)
		for i, in := range f.Code {
			if !in.IsJump() || in.Target > in.Address {
				continue
			}
			if members, depth := flow.LoopAround(i); depth > 0 {
				loop := describe(f, flow, members, nil)
				if rank := []int{depth, loop.Mix.Flops, loop.Mix.VectorBytes, loop.Mix.Instructions}; slices.Compare(rank, bestRank) > 0 {
					best, bestRank = loop, rank
				}
			}
		}
	}
	if best == nil {
		return nil, errors.New("the compiler left no loop in the region")
	}
	return best, nil
}

// describe lists a loop of a function. The shares may be nil.
func describe(f asm.Function, flow asm.Flow, members []int, shares []float64) *HotLoop {
	loop, total := &HotLoop{Function: f.Name}, 0.0
	for _, i := range members {
		in := f.Code[i]
		listed := Instruction{Address: in.Address, Text: in.String(), File: in.Pos.File, Line: in.Pos.Line}
		if shares != nil {
			total += shares[i]
			listed.Share, loop.Share = &shares[i], &total
		}
		loop.Instructions = append(loop.Instructions, listed)
	}
	const step = -1e-6 // of two ways with equal samples, the shorter is likelier
	for _, i := range flow.Trip(members, func(i int) float64 {
		if shares == nil {
			return step
		}
		return step + shares[i]
	}) {
		if !f.Code[i].IsPadding() {
			loop.trip = append(loop.trip, f.Code[i])
		}
	}
	loop.Mix = asm.MixOf(loop.trip)
	loop.Forks = slices.ContainsFunc(members, func(i int) bool { return flow.Forks(members, i) })
	return loop
}

// findChain marks the longest chain, if it is what holds the loop back.
func (l *HotLoop) findChain(latencies asm.Latencies, throughput float64) {
	l.Chain = asm.LongestChain(l.trip, latencies)
	for i, in := range l.Instructions {
		l.Instructions[i].OnChain = limits(l.Chain, throughput) && slices.ContainsFunc(l.Chain.Members, func(m int) bool { return l.trip[m].Address == in.Address })
	}
}

// quoteSource fills in the source lines, and shortens the names of their files.
func (l *HotLoop) quoteSource(program *harness.Program) {
	files := map[string][]string{}
	for i := range l.Instructions {
		in := &l.Instructions[i]
		if _, read := files[in.File]; !read {
			files[in.File] = program.SourceLines(in.File)
		}
		if lines := files[in.File]; 0 < in.Line && in.Line <= len(lines) {
			in.Source = strings.Join(strings.FieldsFunc(lines[in.Line-1], func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
		}
		if filepath.Dir(in.File) == filepath.Dir(program.Binary) {
			in.File = "generated"
		} else if in.File != "" {
			in.File = filepath.Base(in.File)
		}
	}
}
