package harness

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// A driver reads a file of 64-bit integers: the number of blocks and a header for each. The
// contents of the blocks follow. It writes the nanoseconds of each sample, then whether the user's
// own statements ran, and then, if asked to keep them, the contents of the writable blocks.
type header struct {
	Size     int64 // a whole number of pages
	Host     int64 // the block that has the address which the stub gets: this one, unless arrays overlap
	Address  int64 // its offset there
	Used     int64 // bytes of the array, from there
	Writable int64 // 1 or 0
	Rows     int64 // for a table of rows, the block to which its entries are offsets; else -1
}

// A Run says how to run a program once. The inputs are restored before each warm-up and sample.
type Run struct {
	Threads                 int // 0 leaves it to the environment
	Warmups, Samples, Calls int // Calls make one sample; 0 samples or calls mean 1
	// Through runs the command in place of its Run method, perhaps under perf.
	Through func(*exec.Cmd) error
	Timeout time.Duration // 0 allows far longer than the original needs
	Lasts   time.Duration // one call, if Calibrate made the run

	keep bool // the results
}

// A Result is what a run measured.
type Result struct {
	Seconds   []float64 // of one call, in each sample
	Optimised bool      // every call took the fast path

	blocks [][]byte // nil for those that are not writable
}

// A Fault is a crash or a hang of the code under test.
type Fault struct {
	Program, Cause string
	Sizes          Sizes
	Stderr         string

	hung bool
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s %s%s%s", f.Program, f.Cause, with(f.Sizes), tail(f.Stderr, 6))
}

func with(sizes Sizes) string {
	if len(sizes) == 0 {
		return ""
	}
	return ", with " + sizes.String()
}

// save writes the driver's input.
func (w *Workload) save(contents [][]byte) error {
	file, err := os.Create(w.path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	err = binary.Write(out, binary.NativeEndian, int64(len(w.blocks)))
	for _, b := range w.blocks {
		err = cmp.Or(err, binary.Write(out, binary.NativeEndian, b.header))
	}
	for _, content := range contents {
		_, failure := out.Write(content)
		err = cmp.Or(err, failure)
	}
	return errors.Join(cmp.Or(err, out.Flush()), file.Close())
}

// Run runs the program in a new process.
func (p *Program) Run(ctx context.Context, w *Workload, run Run) (*Result, error) {
	run.Samples, run.Calls = max(run.Samples, 1), max(run.Calls, 1)
	timeout := cmp.Or(run.Timeout, w.patience((run.Warmups+run.Samples)*run.Calls))
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	output, err := os.CreateTemp(p.dir, "")
	if err != nil {
		return nil, err
	}
	defer discard(output.Name())
	if err := output.Close(); err != nil {
		return nil, err
	}

	cmd := command(limited, p.dir, p.Binary, w.path, output.Name(),
		strconv.Itoa(run.Warmups), strconv.Itoa(run.Samples), strconv.Itoa(run.Calls), fmt.Sprint(bit(run.keep)))
	cmd.Env = append(cmd.Env, "GOTRACEBACK=none")
	if run.Threads > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("OMP_NUM_THREADS=", run.Threads), fmt.Sprint("GOMAXPROCS=", run.Threads))
	}
	if p.subject.session.Testing {
		cmd.Env = append(cmd.Env, "OMP_WAIT_POLICY=passive") // there may be more threads than cores
	}
	var stderr ending
	cmd.Stderr, cmd.Dir = &stderr, p.dir
	if run.Through == nil {
		run.Through = (*exec.Cmd).Run
	}
	err = run.Through(cmd)
	fault := &Fault{Program: p.Name, Sizes: w.Sizes, Stderr: string(stderr.text)}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && limited.Err() != nil:
		fault.Cause, fault.hung = fmt.Sprintf("did not end within %v", timeout.Round(100*time.Millisecond)), true
	case exited:
		fault.Cause = fmt.Sprintf("crashed (%v)", exit)
	case err != nil:
		return nil, err
	default:
		if result := w.read(output.Name(), run); result != nil {
			return result, nil
		}
		fault.Cause = "ended before the loops did"
	}
	w.locate(fault)
	return nil, fault
}

// discard removes a file early. If that fails, it goes with the session's directory.
func discard(name string) { _ = os.Remove(name) }

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// patience returns how long some calls may take before the program is thought to hang.
func (w *Workload) patience(calls int) time.Duration {
	const slowest = 100 // times the original, or nanoseconds for an instance if that has not run
	each := slowest * cmp.Or(w.Elapsed, time.Duration(min(w.instances, 1e12)))
	return 20*time.Second + time.Duration(w.bytes*50) + time.Duration(min(float64(calls)*float64(each), 1e15))
}

// read returns what the driver wrote, or nil if it is incomplete.
func (w *Workload) read(name string, run Run) *Result {
	data, err := os.ReadFile(name)
	numbers := make([]int64, run.Samples+1)
	length, short := binary.Decode(data, binary.NativeEndian, numbers)
	if err != nil || short != nil {
		return nil
	}
	result := &Result{Optimised: numbers[run.Samples] == 0, blocks: make([][]byte, len(w.blocks))}
	for _, nanoseconds := range numbers[:run.Samples] {
		result.Seconds = append(result.Seconds, float64(max(nanoseconds, 1))/1e9/float64(run.Calls))
	}
	data = data[length:]
	for i, b := range w.blocks {
		if !run.keep || b.Writable == 0 {
			continue
		}
		if int64(len(data)) < b.Size {
			return nil
		}
		result.blocks[i], data = data[:b.Size], data[b.Size:]
	}
	return result
}

// locate turns the driver's report of a bad address into the name of an element.
func (w *Workload) locate(fault *Fault) {
	report := regexp.MustCompile(`\npolyloop-fault (\d+) (-?\d+)\n`)
	found := report.FindStringSubmatch(fault.Stderr)
	if found == nil {
		return
	}
	fault.Stderr = report.ReplaceAllString(fault.Stderr, "")
	i, _ := strconv.Atoi(found[1])
	offset, _ := strconv.ParseInt(found[2], 10, 64)
	if i >= len(w.blocks) {
		return
	}
	if b := w.blocks[i]; b.holds(offset) {
		fault.Cause = fmt.Sprintf("wrote to %s, which the original only reads", b.element(offset))
	} else {
		fault.Cause = fmt.Sprintf("touched %s, which is outside the array", b.element(offset))
	}
}
