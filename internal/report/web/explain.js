// A viewer ties the controls of one region to its pictures: the source's order, and that after a step of the plan.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Viewer {
  constructor(form) {
    this.form = form;
    this.controls = form.elements;
    this.region = JSON.parse(form.querySelector("script").textContent);
    if (!this.region.picture.points.length) {
      form.replaceChildren(html("p", {}, "No instance runs at these sizes, so there is nothing to draw."));
      return;
    }
    this.panels = [...form.querySelectorAll(".space")].map((figure) => ({
      space: new Space(this.region, figure),
      memory: form.querySelector(".memory").appendChild(html("figure", { class: "card" })),
    }));
    this.setStep(this.region.picture.stages.length - 1);
    this.addAxes();
    this.addStatements();
    this.addSlices();
    this.listen();
    this.draw();
    this.declutter();
  }

  // declutter starts without the path where arrows would hide it, and with one dot's arrows where they would hide each other.
  declutter() {
    const { arrows, runs } = this.panels[0].space;
    const flows = arrows.filter(({ kind }) => kind === "flow").length;
    if (flows <= runs.length) return;
    if (flows > Math.min(3.5 * runs.length, 800)) this.controls.arrows.value = "chosen";
    else this.controls.path.checked = false;
    this.draw();
  }

  get axes() {
    return [this.controls.down.value, this.controls.across.value];
  }

  addAxes() {
    this.counters = distinct(this.region.statements.flatMap((statement) => statement.counters));
    const axes = defaultAxes(this.region, this.panels.at(-1).runs);
    [this.controls.down, this.controls.across].forEach((select, d) => {
      select.append(...[...this.counters, NO_AXIS].map((name) => new Option(name, name, false, name === axes[d])));
    });
  }

  // addStatements starts with the main statements of the nest that fills the plane most. Others would crowd it.
  addStatements() {
    const { statements } = this.region;
    const nestOf = (run) => run.loops[0]?.id;
    const fills = (run) => this.axes.every((axis) => axis === NO_AXIS || countersOf(this.region, run.point).includes(axis));
    const nest = bestOf([...groupBy(this.panels[0].runs, nestOf).values()], (runs) => runs.filter(fills).length);
    const deepest = greatest(nest.map((run) => run.loops.length));
    const statementsOf = (runs) => new Set(runs.map((run) => run.point.statement));
    const main = nest.filter((run) => deepest < 3 || run.loops.length === deepest);
    const storing = main.filter((run) => this.region.picture.cells[run.point.cells[0]].length > 1);
    const first = statementsOf(statementsOf(main).size > 3 && storing.length ? storing : main);
    this.boxes = statements.map((_, i) => Object.assign(html("input", { type: "checkbox", name: "statement" }), { checked: first.has(i) }));
    if (statements.length === 1) return;
    this.form.querySelector(".statements").append(...statements.map(({ name, text }, i) =>
      html("label", { title: text }, this.boxes[i], html("i", { class: "swatch", style: paleColour(i) }), name)));
  }

  // addSlices fixes each counter that is not an axis, at first where the picture is fullest.
  addSlices() {
    this.slices = new Map();
    const labels = this.counters.filter((counter) => !this.axes.includes(counter)).flatMap((counter) => {
      const groups = groupBy(this.region.picture.points.filter((point) => this.has(point)), (point) => valueOf(this.region, point, counter));
      groups.delete(undefined);
      const values = [...groups.keys()].sort(ascending);
      if (!values.length) return [];
      const fullest = bestOf(values, (value) => groups.get(value).length);
      const slider = html("input", { type: "range", name: "slice", min: 0, max: values.length - 1, value: values.indexOf(fullest) });
      const output = html("output", {}, fullest);
      this.slices.set(counter, fullest);
      slider.oninput = () => {
        this.slices.set(counter, values[slider.value]);
        output.value = values[slider.value];
      };
      return html("label", {}, `Slice at ${counter} =`, output, slider);
    });
    this.form.querySelector(".slices").replaceChildren(...labels);
  }

  has(point) {
    return this.boxes[point.statement].checked &&
      [...this.slices].every(([counter, value]) => (valueOf(this.region, point, counter) ?? value) === value);
  }

  listen() {
    this.form.onsubmit = (event) => event.preventDefault();
    this.form.oninput = ({ target }) => this.change(target);
    this.controls.play.onclick = () => this.toggle();
    for (const { space } of this.panels) {
      space.canvas.onpointermove = space.canvas.onpointerdown = (event) => this.choose(space.under(event));
      space.canvas.onpointerleave = (event) => event.pointerType === "mouse" && this.choose();
      space.canvas.onkeydown = (event) => {
        if (event.key === " ") this.toggle();
        else if (event.key === "Escape") this.choose();
        else if (event.key in DIRECTIONS) this.choose(space.neighbour(this.chosen, DIRECTIONS[event.key]));
        else return;
        event.preventDefault();
      };
    }
  }

  change(control) {
    const { name, value } = control;
    if (name === "time") return this.show();
    if (name === "step" || name === "stage") this.setStep(Number(value));
    if (name === "down" || name === "across") {
      const other = this.controls[name === "down" ? "across" : "down"];
      if (other.value === value) other.value = this.drawnAxes.find((axis) => axis !== value) ?? NO_AXIS;
    }
    if (["down", "across", "statement"].includes(name)) this.addSlices();
    this.draw();
  }

  setStep(step) {
    const { stages } = this.region.picture;
    const drawn = stages.findIndex((stage, i) => i >= step && stage.runs); // a long plan has gaps
    this.panels.forEach((panel, i) => {
      const stage = stages[i && drawn];
      if (panel.stage === stage) return;
      const runs = runsOf(this.region, stage);
      const title = i === 0 ? "Before" : drawn === stages.length - 1 ? "After" : `After step ${drawn} of ${stages.length - 1}`;
      Object.assign(panel, { stage, runs, title, strips: stripsOf(this.region, runs) });
      panel.memory.replaceChildren(html("figcaption", {}, html("b", {}, title)), ...panel.strips.map((strip) => strip.element));
    });
    if (stages.length === 1) return;
    this.controls.step.value = this.controls.stage.value = step;
    this.form.querySelectorAll(".outlines pre").forEach((outline, i) => (outline.hidden = i !== step));
    const [list, label] = [this.form.querySelector(".steps"), this.controls.stage[step].parentNode];
    list.scrollTop = Math.min(label.offsetTop, Math.max(list.scrollTop, label.offsetTop + label.offsetHeight - list.clientHeight));
  }

  draw() {
    const { colour, arrows, path, together, transformed, time } = this.controls;
    const view = { axes: this.axes, shows: (run) => this.has(run.point), colour: colour.value, arrows: arrows.value, path: path.checked, together: together.checked };
    this.drawnAxes = view.axes;
    this.panels.forEach(({ space, stage, runs, title }, i) => {
      space.draw(stage, runs, { ...view, transformed: i > 0 && transformed.checked });
      const { stages } = this.region.picture;
      const steps = stages.slice(1, stages.indexOf(stage) + 1).map(({ step }) => step);
      const text = stage === stages.at(-1) ? steps.join("; ") : steps.at(-1);
      space.caption.replaceChildren(html("b", {}, title), ` ${space.runs.length} instances in ${space.ticks} ticks`,
        html("code", { title: text ?? "" }, text || "the order of the source"));
    });
    // The slider's last position is past the end, where nothing is running.
    const atEnd = !time.max || time.value === time.max;
    time.max = greatest(this.panels.map(({ space }) => space.ticks)) + 1;
    if (atEnd) time.value = time.max;
    this.typical = this.panels[0].space.typical();
    this.drawLegend(colour.value);
    this.show();
  }

  drawLegend(colour) {
    const swatches = (styles) => styles.map((style) => html("i", { class: "swatch", style }));
    this.form.querySelector(".key-colour").replaceChildren(...{
      time: ["early ", ...swatches([0, 0.25, 0.5, 0.75, 1].map(timeColour)), " late"],
      statement: ["one colour for each statement"],
      thread: [...swatches([0, 1, 2].map(paleColour)), " may run on different threads ", ...swatches([paleColour(7)]), " serial"],
    }[colour]);
    const waves = distinct(this.panels.at(-1).space.runs.filter((run) => tileOf(run, this.axes)).map(waveOf)).filter(Number.isInteger).sort(ascending);
    const wavesKey = this.form.querySelector(".key-waves");
    wavesKey.replaceChildren("waves ", ...waves.map((wave) => html("i", { style: waveColour(wave) }, wave)), " (the tiles of a wave run at once)");
    wavesKey.hidden = !waves.length;
    const kinds = new Set(this.panels[0].space.arrows.map(({ kind }) => kind));
    for (const key of this.form.querySelectorAll("[data-kind]")) key.hidden = !kinds.has(key.dataset.kind);
    for (const key of this.form.querySelectorAll("[data-if]")) key.hidden = !this.form.querySelector(`.space ${key.dataset.if}`);
  }

  choose(run) {
    if (run?.id === this.chosen) return;
    this.chosen = run?.id;
    this.show();
  }

  show() {
    for (const { space, strips } of this.panels) {
      const running = space.show(Number(this.controls.time.value));
      const run = space.choose(this.chosen) ?? running[0];
      if (this.chosen === undefined && this.controls.arrows.value === "chosen") space.choose((run ?? this.typical)?.id);
      space.output.value = run ? describe(this.region, run) : "";
      for (const strip of strips) strip.show(run);
    }
  }

  toggle() {
    const { time, play } = this.controls;
    play.textContent = this.timer ? "Play" : "Pause";
    if (this.timer) return void (this.timer = clearInterval(this.timer));
    if (time.value === time.max) time.value = 1;
    this.show();
    this.timer = setInterval(() => {
      time.stepUp();
      this.show();
      if (time.value === time.max) this.toggle();
    }, Math.max(40, Math.min(400, 12000 / time.max)));
  }
}

for (const form of document.querySelectorAll(".viewer")) new Viewer(form);
