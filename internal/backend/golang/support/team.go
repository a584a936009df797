package support

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Team runs the parallel loops of one call. It costs nothing until the first of them.
type Team struct {
	Size int64
	crew *Crew
}

// Crew is a team's goroutines. They stay awake between loops, as a wavefront has thousands that are short.
type Crew struct {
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
func NewTeam() Team { return Team{Size: int64(runtime.GOMAXPROCS(0))} }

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
	if t.crew == nil {
		t.crew = &Crew{}
		t.crew.changed.L = &t.crew.mutex
	}
	c := t.crew
	if c.job.Swap(j) == nil {
		for worker := int64(1); worker < t.Size; worker++ {
			c.helpers.Add(1)
			go c.help(worker)
		}
	}
	c.announce()
	c.work(j, 0)
	c.await(func() bool { return j.left.Load() == 0 })
}

// Stop returns when the team's goroutines have ended.
func (t *Team) Stop() {
	if c := t.crew; c != nil {
		c.stopped.Store(true)
		c.announce()
		c.helpers.Wait()
	}
}

func (c *Crew) help(worker int64) {
	defer c.helpers.Done()
	for !c.stopped.Load() {
		j := c.job.Load()
		c.work(j, worker)
		c.await(func() bool { return c.job.Load() != j || c.stopped.Load() })
	}
}

func (c *Crew) work(j *Job, worker int64) {
	var done int64
	for i := range j.parts {
		part := &j.parts[(int(worker)+i)%len(j.parts)]
		for part.next.Load() < part.end {
			if from := part.next.Add(j.grain) - j.grain; from < part.end {
				to := min(from+j.grain, part.end)
				j.run(worker, from, to)
				done += to - from
			}
		}
	}
	if done > 0 && j.left.Add(-done) == 0 {
		c.announce()
	}
}

// await spins for some tens of microseconds, giving way to other goroutines, and then sleeps.
func (c *Crew) await(ready func() bool) {
	for spin := 1; spin < 1<<16; spin++ {
		if ready() {
			return
		}
		if spin%1024 == 0 {
			runtime.Gosched()
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for !ready() {
		c.changed.Wait()
	}
}

func (c *Crew) announce() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.changed.Broadcast()
}
