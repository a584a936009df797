// The order in which one schedule touches each array.

const STRIP = { width: 560, top: 20, height: 116, map: 150 };

const compareLists = (a, b) => a.map((value, i) => value - b[i]).find(Boolean) ?? 0;

// mapOf places an array's cells: the last subscript runs across, and all others down. A vector stands upright, beside its addresses.
function mapOf(cells) {
  if (cells[0].subscripts.length === 1) cells.forEach((cell) => cell.subscripts.push(0));
  const rows = [...groupBy(cells, (cell) => cell.subscripts.slice(0, -1).join()).values()]
    .sort((a, b) => compareLists(a[0].subscripts, b[0].subscripts));
  const columns = axisOf(cells.map((cell) => cell.subscripts.at(-1)));
  const size = Math.min(STRIP.map / columns.length, 18);
  const height = STRIP.height / rows.length;
  rows.forEach((row, r) => row.forEach((cell) => {
    const column = columns.indexOf(cell.subscripts.at(-1));
    Object.assign(cell, { x: STRIP.map - (columns.length - column) * size, y: STRIP.top + r * height, address: (r * columns.length + column + 0.5) / (rows.length * columns.length) });
  }));
  return { width: size, height };
}

class Strip {
  constructor(region, array, runs) {
    const cells = new Map(); // in the order of their first access
    const touches = [];
    for (const run of runs) {
      // The write is listed first, but happens last.
      for (const [k, id] of [...run.point.cells.entries()].reverse()) {
        const [owner, ...subscripts] = region.picture.cells[id];
        if (owner !== array) continue;
        if (!cells.has(id)) cells.set(id, { id, subscripts, first: run.position });
        touches.push({ cell: cells.get(id), position: run.position, kind: k === 0 ? "write" : "read" });
      }
    }
    this.cells = [...cells.values()];
    this.length = runs.length;
    this.cursor = svg("line", { class: "cursor", y1: STRIP.top, y2: STRIP.top + STRIP.height });
    const { name } = region.arrays[array];
    this.element = svg("svg", { viewBox: `-2 0 ${STRIP.width + 4} ${STRIP.top + STRIP.height + 8}`, role: "img", "aria-label": `The accesses to ${name}` },
      svg("text", { class: "title end", x: STRIP.map, y: 9 }, name), this.drawMap(region), this.drawTimeline(touches), this.cursor);
  }

  drawMap(region) {
    const { width, height } = mapOf(this.cells);
    const gap = Math.min(width, height) > 5 ? 1 : 0;
    const boxes = this.cells.map((cell, i) => {
      const style = timeColour(i / Math.max(this.cells.length - 1, 1));
      cell.box = svg("rect", { class: "cell", style, x: cell.x, y: cell.y, width: width - gap, height: height - gap }, svg("title", {}, cellName(region, cell.id)));
      return cell.box;
    });
    const visits = this.cells.length > 64 ? "" : polyline(this.cells.map(({ x, y }) => [x + (width - gap) / 2, y + (height - gap) / 2]));
    return [...boxes, svg("path", { class: "visits", d: visits })];
  }

  timeAt(position) {
    return STRIP.map + 18 + ((position + 0.5) / this.length) * (STRIP.width - STRIP.map - 20);
  }

  drawTimeline(touches) {
    const mark = ({ cell, position }) => `M${this.timeAt(position).toFixed(1)} ${(STRIP.top + cell.address * STRIP.height).toFixed(1)}h0`;
    const marks = (kind) => svg("path", {
      class: kind, "stroke-width": Math.max(1.2, Math.min(5, 50 / Math.sqrt(touches.length))),
      d: touches.filter((touch) => touch.kind === kind).map(mark).join(""),
    });
    return [
      svg("rect", { class: "frame", x: STRIP.map + 16, y: STRIP.top, width: STRIP.width - STRIP.map - 16, height: STRIP.height }),
      svg("text", { x: (STRIP.width + STRIP.map) / 2, y: 9 }, "time →"),
      svg("text", { transform: `translate(${STRIP.map + 8} ${STRIP.top + STRIP.height / 2}) rotate(-90)` }, "← address"),
      marks("read"), marks("write"),
    ];
  }

  // show marks the cells of a run and those touched before it; without a run, it shows all.
  show(run) {
    for (const cell of this.cells) {
      cell.box.classList.toggle("later", Boolean(run) && cell.first > run.position);
      cell.box.classList.toggle("now", Boolean(run?.point.cells.includes(cell.id)));
    }
    const x = this.timeAt(run?.position ?? 0);
    fill(this.cursor, { x1: x, x2: x, visibility: run ? "visible" : "hidden" }, []);
  }
}

// stripsOf returns a strip for each array that the runs touch. Scalars have none.
function stripsOf(region, runs) {
  const touched = distinct(region.picture.cells.filter((cell) => cell.length > 1).map(([array]) => array));
  return touched.sort(ascending).map((array) => new Strip(region, array, runs));
}

