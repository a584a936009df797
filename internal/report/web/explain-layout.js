// Where the instances are drawn.

// The name of the axis that is no counter.
const NO_AXIS = "–";

const countersOf = (region, point) => region.statements[point.statement].counters;
const valueOf = (region, point, counter) => point.counters[countersOf(region, point).indexOf(counter)];

// defaultAxes picks counters of the busiest statement: those that its tiles cut, or else the innermost.
function defaultAxes(region, runs) {
  const busiest = bestOf([...groupBy(runs, (run) => run.point.statement).values()], (group) => group.length)[0];
  const counters = countersOf(region, busiest.point);
  const axes = [];
  for (const loop of busiest.loops.filter((loop) => loop.tile || loop.wave)) {
    axes.push(...loop.along.filter((counter) => !axes.includes(counter)).slice(0, 1));
  }
  const two = distinct([...axes, ...counters.toReversed()]).slice(0, 2);
  return [NO_AXIS, NO_AXIS, ...counters.filter((counter) => two.includes(counter))].slice(-2);
}

// newLines returns the loops of a run that take the place of the axes [down, across], or null if
// there are no such. They are the outermost two that move independently in the plane.
function newLines(region, run, axes) {
  const counters = countersOf(region, run.point);
  const slope = (line) => axes.map((axis) => line.coefficients[counters.indexOf(axis)] ?? 0);
  const lines = run.loops.map((loop) => loop.line).filter((line) => line && slope(line).some(Boolean));
  if (!lines.length) return null;
  const [a, b] = slope(lines[0]);
  const second = lines.find((line) => a * slope(line)[1] !== b * slope(line)[0]);
  const keepsOrder = a !== 0 && (!second || slope(second)[1] !== 0);
  return { lines: keepsOrder ? [lines[0], second] : [second, lines[0]], swapped: !keepsOrder && Boolean(second) };
}

const lineValue = ({ coefficients }, point) =>
  point.counters.reduce((sum, value, i) => sum + value * coefficients[i], coefficients.at(-1));

// coordinates gives each run its values on the axes, undefined where it is in no such loop, and returns their titles.
function coordinates(region, runs, axes, transformed) {
  const found = runs.map((run) => (transformed ? newLines(region, run, axes) : null));
  // Tiles look the same either way round, and are easier to compare unturned.
  const turn = found.every((f) => f?.swapped) && !runs.some((run) => tileOf(run, axes));
  const titles = [[], []];
  runs.forEach((run, i) => {
    run.at = axes.map((axis, d) => {
      const line = found[i]?.lines[d];
      const value = line ? lineValue(line, run.point) : valueOf(region, run.point, axis);
      if (value !== undefined) titles[d].push(line?.text ?? axis);
      return value;
    });
    if (turn) run.at.reverse();
  });
  const texts = titles.map((names) => distinct(names).slice(0, 2).join(", "));
  return turn ? texts.reverse() : texts;
}

// axisOf returns the distinct values in order, with the gaps that strides leave unless these are wide.
function axisOf(all) {
  const values = distinct(all).sort(ascending);
  const span = values.at(-1) - values[0] + 1;
  return span <= 4 * values.length ? Array.from({ length: span }, (_, i) => values[0] + i) : values;
}

// scale numbers the places along one axis. Statements outside the loop get one before or after it, as in the source.
function scale(runs, d) {
  const inside = runs.filter((run) => run.at[d] !== undefined);
  const values = axisOf(inside.map((run) => run.at[d]));
  const firstInside = least(inside.map((run) => run.point.statement));
  const keyOf = (run) => run.at[d] ?? (run.point.statement < firstInside ? "before" : "after");
  const used = new Set(runs.map(keyOf));
  const keys = ["before", ...values, "after"].filter((key) => typeof key === "number" || used.has(key));
  const places = new Map(keys.map((key, i) => [key, i]));
  return { keys, placeOf: (run) => places.get(keyOf(run)) };
}

// slots keeps statements apart that share a place, and returns the slot of each.
function slots(places) {
  const slotOf = new Map();
  const groups = [...places.values()].map((runs) => runs.map((run) => run.point.statement));
  for (const statement of distinct(groups.flat()).sort(ascending)) {
    const taken = new Set(groups.filter((group) => group.includes(statement)).flat().map((other) => slotOf.get(other)));
    let slot = 0;
    while (taken.has(slot)) slot++;
    slotOf.set(statement, slot);
  }
  return slotOf;
}

const MARGIN = 44;

// layOut puts the runs on a grid of boxes. Each place on the axes is a block of boxes, one for each slot.
function layOut(region, runs, axes, transformed) {
  const titles = coordinates(region, runs, axes, transformed);
  const [down, across] = [scale(runs, 0), scale(runs, 1)];
  const places = groupBy(runs, (run) => [down.placeOf(run), across.placeOf(run)].join());
  const slotOf = slots(places);
  const count = greatest([0, ...slotOf.values()]) + 1;
  const block = { rows: down.keys.length > 1 ? Math.min(count, 2) : count };
  block.columns = Math.ceil(count / block.rows);

  const [rows, columns] = [down.keys.length * block.rows, across.keys.length * block.columns];
  const width = Math.max(Math.min(520 / columns, 52), 9);
  const height = Math.max(Math.min(480 / rows, 52, 1.5 * width), 9);
  const owners = new Map(); // the run whose tile each box shows
  for (const group of places.values()) {
    for (let slot = 0; slot < block.rows * block.columns; slot++) {
      const row = down.placeOf(group[0]) * block.rows + (slot % block.rows);
      const column = across.placeOf(group[0]) * block.columns + Math.floor(slot / block.rows);
      const run = group.find((run) => slotOf.get(run.point.statement) === slot);
      if (run) Object.assign(run, { x: MARGIN + (column + 0.5) * width, y: MARGIN + (row + 0.5) * height });
      owners.set([row, column].join(), { row, column, run: run ?? group[0] });
    }
  }
  return { titles, down, across, block, rows, columns, width, height, owners, radius: Math.min(0.33 * Math.min(width, height), 13) };
}

