package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

// A race holds the settings under which all contestants run.
type race struct {
	target          target.Target
	march, compiler string
	threads, rounds int
	dir             string
}

// A contestant is one way to build a kernel, and its best time.
type contestant struct {
	name    string
	command []string // the compiler, its flags and the source
	seconds float64
}

// peers returns the ways to build a source that the installed compilers offer.
func (r race) peers(source string) []*contestant {
	peers := []*contestant{{name: "gcc", command: []string{"gcc", source}}}
	for _, clang := range []string{"clang-22", "clang"} {
		if _, err := exec.LookPath(clang); err != nil {
			continue
		}
		const polly = "-mllvm -polly -mllvm -polly-vectorizer=stripmine"
		for _, way := range [][2]string{
			{"clang", ""},
			{"clang, no FMA", "-ffp-contract=off"}, // often faster on sums that must stay in order
			{"Polly", polly},
			{"Polly, threads", polly + " -mllvm -polly-parallel -lgomp"},
		} {
			peers = append(peers, &contestant{name: way[0], command: append([]string{clang, source}, strings.Fields(way[1])...)})
		}
		break
	}
	if pluto, err := r.pluto(source); err == nil {
		peers = append(peers, pluto)
	} else if !errors.Is(err, exec.ErrNotFound) {
		fmt.Fprintf(os.Stderr, "Pluto is left out of %s: %v\n", source, err)
	}
	return peers
}

// pluto returns Pluto's output as a contestant, if it accepts the source and keeps its result.
func (r race) pluto(source string) (*contestant, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	output := filepath.Join(r.dir, "pluto.c")
	command := exec.CommandContext(ctx, "polycc", source, "--tile", "--parallel", "--nounrolljam", "-o", output)
	command.Dir = r.dir // it leaves scratch files
	if err := command.Run(); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	pluto := &contestant{name: "Pluto", command: []string{"gcc", "-fopenmp", output}}
	if err := os.WriteFile(output, bytes.ReplaceAll(text, []byte("#pragma ivdep"), []byte("#pragma GCC ivdep")), 0o600); err != nil {
		return nil, err
	}
	return pluto, r.check(pluto, source)
}

// run checks that polyloop's output gives the source's result, and times it in turns with the peers.
func (r race) run(source string) (ours, fastestPeer *contestant, err error) {
	output, err := r.optimise(source)
	if err != nil {
		return nil, nil, err
	}
	ours = &contestant{name: "polyloop", command: []string{r.compiler, "-fopenmp", output}}
	if err := r.check(ours, source); err != nil {
		return nil, nil, err
	}
	if err := r.build(ours); err != nil {
		return nil, nil, err
	}
	peers := slices.DeleteFunc(r.peers(source), func(peer *contestant) bool {
		err := r.build(peer)
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s is left out: %v\n", peer.name, err)
		}
		return err != nil
	})
	for range r.rounds {
		for _, c := range append([]*contestant{ours}, peers...) {
			if _, err := r.time(c); err != nil {
				return nil, nil, err
			}
		}
	}
	return ours, slices.MinFunc(peers, func(a, b *contestant) int { return cmp.Compare(a.seconds, b.seconds) }), nil
}

func (r race) optimise(source string) (output string, err error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	result, err := pipeline.Optimise(source, text, pipeline.Options{Target: r.target})
	if err != nil {
		return "", err
	}
	output = filepath.Join(r.dir, "optimised.c")
	return output, os.WriteFile(output, result.Output, 0o600)
}

// check compares checksums, in builds where the compiler fuses no operations.
func (r race) check(c *contestant, source string) error {
	var checksums []string
	for _, command := range [][]string{c.command, {"gcc", source}} {
		exact := &contestant{name: "exact", command: slices.Concat(command, []string{"-ffp-contract=off", "-DBENCH_MAX_RUNS=1"})}
		if err := r.build(exact); err != nil {
			return err
		}
		checksum, err := r.time(exact)
		if err != nil {
			return err
		}
		checksums = append(checksums, checksum)
	}
	if checksums[0] != checksums[1] {
		return errors.New("the optimised program gives another result")
	}
	return nil
}

func (r race) build(c *contestant) error {
	c.seconds = math.Inf(1)
	args := slices.Concat(c.command[1:], []string{"-O3", r.march, "-I", kernels, "-o", filepath.Join(r.dir, c.name), "-lm"})
	if output, err := exec.Command(c.command[0], args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", c.command[0], err, output)
	}
	return nil
}

// time runs a contestant, keeps its best time, and returns its checksum.
func (r race) time(c *contestant) (checksum string, err error) {
	var report bytes.Buffer
	command := exec.Command(filepath.Join(r.dir, c.name))
	command.Env, command.Stderr = append(os.Environ(), fmt.Sprint("OMP_NUM_THREADS=", r.threads)), &report
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", c.name, err, &report)
	}
	var seconds float64
	if _, err := fmt.Fscanf(&report, "seconds %g", &seconds); err != nil {
		return "", fmt.Errorf("%s reports no time: %w", c.name, err)
	}
	c.seconds = min(c.seconds, seconds)
	return string(output), nil
}
