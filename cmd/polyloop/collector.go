package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap grow between two garbage collections by as much as is live, as usual,
// but at least by a fixed headroom. Most runs are over before they have used that, which saves a
// fifth of their time. A higher GOGC would multiply the heap of a large run too.
func paceCollector(liveBytes uint64) {
	const headroom, leastHeap = 64 << 20, 4 << 20
	debug.SetGCPercent(int(max(100, 100*headroom/max(liveBytes, leastHeap))))
	// Nothing refers to the new object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*int), func(metric string) {
		live := []metrics.Sample{{Name: metric}}
		metrics.Read(live)
		paceCollector(live[0].Value.Uint64())
	}, "/gc/heap/live:bytes")
}
