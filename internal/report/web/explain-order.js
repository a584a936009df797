// When the instances run.

// runsOf unpacks a stage: the points in order, each with the loops around it and its iteration of each.
function runsOf(region, stage) {
  return stage.runs.map(([id, leaf, ...time], position) => ({
    id, position, time, point: region.picture.points[id], ...stage.leaves[leaf],
  }));
}

// clock gives each run a tick and a thread. The iterations of a serial loop follow each other; if
// together is set, those of a parallel or vector loop start at once, as with threads to spare.
// A strand is what one thread runs in one go. It returns the number of ticks.
function clock(runs, together) {
  let strands = 0;

  function body(runs, depth, start, thread) {
    for (const child of groupBy(runs, (run) => run.loops[depth]?.id ?? run).values()) {
      if (child[0].loops[depth]) start = loop(child, depth, start, thread);
      else Object.assign(child[0], { tick: ++start, thread: thread?.number, strand: thread?.strand ?? 0 });
    }
    return start;
  }

  function loop(runs, depth, start, thread) {
    const { mark } = runs[0].loops[depth];
    const forks = mark === "parallel" && !thread;
    // Parallel loops directly inside each other are shared out as one.
    let end = depth + 1;
    while (forks && runs.every(({ loops }) => loops[end]?.mark === "parallel" && loops[end].id === runs[0].loops[end].id)) end++;
    const atOnce = together && (forks || mark === "vector");
    let finish = start;
    [...groupBy(runs, (run) => run.time.slice(depth, end).join()).values()].forEach((iteration, number) => {
      const own = forks ? { number, strand: together ? ++strands : 0 } : thread;
      finish = Math.max(finish, body(iteration, end, atOnce ? start : finish, own));
    });
    return finish;
  }

  return body(runs, 0, 0, null);
}

const iterationKey = (run, depths) => depths.map((depth) => `${run.loops[depth].id}=${run.time[depth]}`).join();

// tileOf names the tile that holds a run, by its outermost loops over tiles that cut across the axes.
// It is "" if there is none.
function tileOf(run, axes, levels = 2) {
  const cuts = (depth) => run.loops[depth].tile && run.loops[depth].along.some((counter) => axes.includes(counter));
  return iterationKey(run, [...run.loops.keys()].filter(cuts).slice(0, levels));
}

const waveOf = (run) => run.time[run.loops.findIndex((loop) => loop.wave)];

// vectorOf names the iteration of the vector loop that holds a run, or is "" if there is none.
function vectorOf(run) {
  const depth = run.loops.findIndex((loop) => loop.mark === "vector");
  return depth < 0 ? "" : run.name + iterationKey(run, [...Array(depth).keys()]);
}

