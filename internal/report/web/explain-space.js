// The picture of the iteration space in one order.

const KINDS = { 1: "flow", 2: "anti", 4: "output" };

function drawAxes(grid) {
  const [width, height] = [grid.width * grid.block.columns, grid.height * grid.block.rows];
  const ticks = (keys, pitch, place) =>
    keys.flatMap((key, i) => (typeof key === "number" && i % Math.ceil(20 / pitch) === 0 ? svg("text", place(MARGIN + (i + 0.5) * pitch), key) : []));
  let lattice = "";
  for (let row = 0; row < grid.rows; row++) {
    for (let column = 0; column < grid.columns; column++) {
      lattice += `M${MARGIN + (column + 0.5) * grid.width} ${MARGIN + (row + 0.5) * grid.height}h0`;
    }
  }
  const [down, across] = grid.titles;
  return [
    svg("path", { class: "lattice", d: lattice }),
    ...ticks(grid.across.keys, width, (x) => ({ x, y: MARGIN - 11 })),
    ...ticks(grid.down.keys, height, (y) => ({ x: MARGIN - 13, y })),
    svg("text", { class: "title end", x: MARGIN + Math.max(grid.columns * grid.width, 200), y: 12 }, across && `${across} →`),
    svg("text", { class: "title start", x: 4, y: 12 }, down && `↓ ${down}`),
  ];
}

// drawTiles fills the boxes of each tile, in the colour of its wave, and draws a border wherever two
// tiles meet: a thin one between tiles inside a tile.
function drawTiles({ width, height, owners }, axes) {
  const boxes = [...owners.values()].filter(({ run }) => tileOf(run, axes));
  const corner = ({ row, column }) => [MARGIN + column * width, MARGIN + row * height];
  const fills = [...groupBy(boxes, (box) => waveOf(box.run))].map(([wave, group]) => svg("path", {
    class: "tile",
    style: wave === undefined ? seriesColour(7) : waveColour(wave),
    d: group.map((box) => `M${corner(box)}h${width}v${height}h${-width}z`).join(""),
  }));
  const border = (levels) => boxes.map((box) => {
    const [x, y] = corner(box);
    const side = (down, across, d) => {
      const other = owners.get([box.row + down, box.column + across].join());
      return other && tileOf(other.run, axes, levels) === tileOf(box.run, axes, levels) ? "" : d;
    };
    return side(-1, 0, `M${x} ${y}h${width}`) + side(1, 0, `M${x} ${y + height}h${width}`) +
      side(0, -1, `M${x} ${y}v${height}`) + side(0, 1, `M${x + width} ${y}v${height}`);
  }).join("");
  return [...fills, svg("path", { class: "inner border", d: border(Infinity) }), svg("path", { class: "border", d: border(2) })];
}

function drawLanes(grid, runs) {
  return [...groupBy(runs, vectorOf)].filter(([name, lanes]) => name && lanes.length > 1).map(([, lanes]) =>
    svg("path", { class: "lanes", "stroke-width": 1.3 * grid.radius, d: polyline(lanes.map(({ x, y }) => [x, y])) }));
}

// drawPath joins each run to the next of its thread. Long jumps are faint, so that the grain shows.
function drawPath(grid, runs) {
  const d = { path: "", jump: "" };
  for (const strand of groupBy(runs, (run) => run.strand).values()) {
    strand.slice(1).forEach((to, i) => {
      const from = strand[i];
      const steps = Math.hypot((to.x - from.x) / grid.width / grid.block.columns, (to.y - from.y) / grid.height / grid.block.rows);
      const straight = from.x === to.x || from.y === to.y;
      d[steps < (straight ? 2.1 : 1.5) ? "path" : "jump"] += polyline([[from.x, from.y], [to.x, to.y]]);
    });
  }
  return Object.entries(d).map(([name, d]) => svg("path", { class: name, d }));
}

// drawArrow bends each kind by its own amount, to keep it off the path, the dots and the other kinds.
function drawArrow({ from, to, kind }, radius, besidePath) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const slanted = from.x !== to.x && from.y !== to.y;
  const clear = slanted ? length < 8 * radius : length < 5 * radius && !besidePath;
  const bend = ({ flow: clear ? 0 : 0.2, anti: -0.2, output: 0.45 }[kind] * Math.min(length, 120)) / length;
  const control = [(from.x + to.x) / 2 + (to.y - from.y) * bend, (from.y + to.y) / 2 - (to.x - from.x) * bend];
  const towards = (run) => Math.atan2(control[1] - run.y, control[0] - run.x);
  const away = ([x, y], angle, by) => [x + by * Math.cos(angle), y + by * Math.sin(angle)];
  const [tail, tip] = [from, to].map((run) => away([run.x, run.y], towards(run), radius + 1));
  const barb = (turn) => away(tip, towards(to) + turn, Math.min(6, 2 + radius / 3));
  const backward = from.position > to.position ? " backward" : "";
  return svg("path", { class: `arrow ${kind}${backward}`, d: `M${tail}Q${control} ${tip}${polyline([barb(0.45), tip, barb(-0.45)])}` });
}

const cellName = (region, cell) => {
  const [array, ...subscripts] = region.picture.cells[cell];
  return region.arrays[array].name + subscripts.map((s) => `[${s}]`).join("");
};

function describe(region, run) {
  const { points, arrows } = region.picture;
  const instance = (point) => `${region.statements[point.statement].name}[${point.counters.join(", ")}]`;
  const [write, ...reads] = run.point.cells.map((cell) => cellName(region, cell));
  const loops = run.loops.map((loop, depth) => `${loop.name}=${run.time[depth]}`);
  const sources = distinct(arrows.filter(([, to, kind]) => to === run.id && KINDS[kind] === "flow").map(([from]) => instance(points[from])));
  const list = (before, items) => (items.length ? before + items.join(", ") : "");
  return `${instance(run.point)} writes ${write}${list(", reads ", reads)}\n` +
    `at tick ${run.tick}${list(", in ", loops)}${list("\nuses values from ", sources)}`;
}

class Space {
  runs = [];

  constructor(region, figure) {
    this.region = region;
    [this.caption, this.canvas, this.output] = figure.children;
  }

  // draw shows those runs of a stage that the view has.
  draw(stage, runs, view) {
    const before = new Map(this.runs.map((run) => [run.id, run]));
    this.runs = runs.filter(view.shows).map((run) => ({ ...run }));
    this.byId = new Map(this.runs.map((run) => [run.id, run]));
    this.ticks = clock(this.runs, view.together);
    this.grid = layOut(this.region, this.runs, view.axes, view.transformed);
    this.arrows = this.region.picture.arrows
      .filter(([from, to, kind, array]) => this.byId.has(from) && this.byId.has(to) && (KINDS[kind] === "flow" || !stage.renamed.includes(array)))
      .map(([from, to, kind]) => ({ from: this.byId.get(from), to: this.byId.get(to), kind: KINDS[kind] }));

    const { grid } = this;
    const shown = this.arrows.filter(({ kind }) => view.arrows === "all" || view.arrows === kind);
    const scenery = svg("g", {}, drawAxes(grid), drawTiles(grid, view.axes), drawLanes(grid, this.runs),
      view.path ? drawPath(grid, this.runs) : [], svg("g", { class: "arrows" }, shown.map((arrow) => drawArrow(arrow, grid.radius, view.path))));
    const dots = svg("g", { "font-size": Math.min(grid.radius * (this.ticks > 99 ? 1.05 : 1.25), 12) }, this.runs.map((run) => this.dot(run, view.colour)));
    this.chosen = svg("g", { class: "chosen" });
    const width = MARGIN + Math.max(grid.columns * grid.width, 200) + 8;
    fill(this.canvas, { viewBox: `0 0 ${width} ${MARGIN + grid.rows * grid.height + 8}`, style: `max-width: ${1.3 * width}px` }, []);
    this.canvas.replaceChildren(scenery, dots, this.chosen);
    this.glide(before, scenery);
  }

  dot(run, colour) {
    const style = {
      time: () => timeColour((run.tick - 1) / Math.max(this.ticks - 1, 1)),
      statement: () => paleColour(run.point.statement),
      thread: () => paleColour(run.thread === undefined ? 7 : run.thread % 7),
    }[colour]();
    run.dot = svg("g", { class: "dot", style: `${style}; translate: ${run.x}px ${run.y}px` },
      svg("circle", { r: this.grid.radius }), this.grid.radius >= 7 ? svg("text", {}, run.tick) : []);
    return run.dot;
  }

  // glide moves the dots from where they were, so that the eye can follow a skew.
  glide(before, scenery) {
    const moved = this.runs.filter((run) => before.has(run.id) && (before.get(run.id).x !== run.x || before.get(run.id).y !== run.y));
    if (!moved.length || matchMedia("(prefers-reduced-motion)").matches) return;
    for (const run of moved) {
      const { x, y } = before.get(run.id);
      run.dot.animate({ translate: [`${x}px ${y}px`, `${run.x}px ${run.y}px`] }, { duration: 600, easing: "ease-in-out" });
    }
    scenery.animate({ opacity: [0, 0, 0, 1] }, 800);
  }

  // show marks what has run by a tick, and returns the runs at that tick.
  show(tick) {
    for (const run of this.runs) {
      run.dot.classList.toggle("later", run.tick > tick);
      run.dot.classList.toggle("now", run.tick === tick);
    }
    return this.runs.filter((run) => run.tick === tick);
  }

  // typical returns a run near the middle among those with the most dependences.
  typical() {
    const degrees = groupBy(this.arrows.flatMap(({ from, to }) => [from, to]), (run) => run);
    const { columns, width, rows, height } = this.grid;
    const offCentre = (run) => Math.hypot(run.x - MARGIN - (columns * width) / 2, run.y - MARGIN - (rows * height) / 2);
    return degrees.size ? bestOf([...degrees.keys()], (run) => Math.min(degrees.get(run).length, 8) * 30 - offCentre(run)) : undefined;
  }

  // choose rings a point, and draws all its dependences.
  choose(id) {
    const run = this.byId.get(id);
    const own = this.arrows.filter(({ from, to }) => from === run || to === run);
    this.chosen.replaceChildren(...own.map((arrow) => drawArrow(arrow, this.grid.radius, true)),
      run ? svg("circle", { class: "ring", cx: run.x, cy: run.y, r: this.grid.radius + 1 }) : "");
    return run;
  }

  // under returns the run under a pointer.
  under(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.canvas.getScreenCTM().inverse());
    return this.runs.find((run) => Math.abs(run.x - x) <= this.grid.width / 2 && Math.abs(run.y - y) <= this.grid.height / 2);
  }

  // neighbour returns the nearest run in a direction from a point.
  neighbour(id, [dx, dy]) {
    const from = this.byId.get(id);
    if (!from) return this.runs[0];
    const ahead = (run) => (run.x - from.x) * dx + (run.y - from.y) * dy;
    const aside = (run) => Math.abs((run.x - from.x) * dy + (run.y - from.y) * dx);
    const candidates = this.runs.filter((run) => ahead(run) > 0);
    return candidates.length ? bestOf(candidates, (run) => -ahead(run) - 10 * aside(run)) : from;
  }
}

