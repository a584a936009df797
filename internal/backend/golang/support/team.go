package support

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Team runs the parallel loops of one call. Its goroutines start with the first of those
// loops and stay awake between them, as a wavefront has thousands that are short.
type Team struct {
	Size    int64
	job     atomic.Pointer[Job]
	stopped atomic.Bool
	helpers sync.WaitGroup
	mutex   sync.Mutex
	changed sync.Cond
}

// Job is one parallel loop. Each worker begins on a part of its own, so that it finds its data
// in its cache the next time, and then helps with the others. None is waited for to begin.
type Job struct {
	run   func(worker, from, to int64)
	grain int64
	parts []Share
	left  atomic.Int64
}

// Share is the iterations that remain of one worker's part, on a cache line of its own.
type Share struct {
	next atomic.Int64
	end  int64
	_    [48]byte
}

// NewTeam returns a team as large as GOMAXPROCS allows. It must be stopped.
func NewTeam() *Team {
	t := &Team{Size: int64(runtime.GOMAXPROCS(0))}
	t.changed.L = &t.mutex
	return t
}

// Run has the workers run the iterations from 0 to count, uneven ones one by one.
func (t *Team) Run(count int64, uneven bool, run func(worker, from, to int64)) {
	j := &Job{run: run, grain: 1, parts: make([]Share, t.Size)}
	if !uneven {
		j.grain += count / (8 * t.Size)
	}
	var end int64
	for i := range j.parts {
		j.parts[i].next.Store(end)
		end += (count - end) / (t.Size - int64(i))
		j.parts[i].end = end
	}
	j.left.Store(count)
	if t.job.Swap(j) == nil {
		for worker := int64(1); worker < t.Size; worker++ {
			t.helpers.Add(1)
			go t.help(worker)
		}
	}
	t.announce()
	t.work(j, 0)
	t.await(func() bool { return j.left.Load() == 0 })
}

// Stop returns when the team's goroutines have ended.
func (t *Team) Stop() {
	t.stopped.Store(true)
	t.announce()
	t.helpers.Wait()
}

func (t *Team) help(worker int64) {
	defer t.helpers.Done()
	for !t.stopped.Load() {
		j := t.job.Load()
		t.work(j, worker)
		t.await(func() bool { return t.job.Load() != j || t.stopped.Load() })
	}
}

func (t *Team) work(j *Job, worker int64) {
	var done int64
	for i := range j.parts {
		part := &j.parts[(worker+int64(i))%t.Size]
		for part.next.Load() < part.end {
			if from := part.next.Add(j.grain) - j.grain; from < part.end {
				to := min(from+j.grain, part.end)
				j.run(worker, from, to)
				done += to - from
			}
		}
	}
	if done > 0 && j.left.Add(-done) == 0 {
		t.announce()
	}
}

// await spins for some tens of microseconds, giving way to other goroutines, and then sleeps.
func (t *Team) await(ready func() bool) {
	for spin := 1; spin < 1<<16; spin++ {
		if ready() {
			return
		}
		if spin%1024 == 0 {
			runtime.Gosched()
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for !ready() {
		t.changed.Wait()
	}
}

func (t *Team) announce() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.changed.Broadcast()
}
