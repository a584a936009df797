// Small helpers. Text only ever enters the page as text nodes, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const distinct = (values) => [...new Set(values)];
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const ascending = (a, b) => a - b;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// bestOf returns the first of the items with the highest score.
const bestOf = (items, score) => items.reduce((a, b) => (score(b) > score(a) ? b : a));

const polyline = (points) => points.map(([x, y], i) => `${i ? "L" : "M"}${x} ${y}`).join("");

// Colours of dots are light in both themes, so that the numbers on them can be dark.
const timeColour = (fraction) => `--colour: oklch(${0.92 - 0.24 * fraction} 0.13 ${100 + 190 * fraction})`;
const seriesColour = (n) => `--colour: var(--series${n % 8})`;
const waveColour = (wave) => seriesColour(((wave % 7) + 7) % 7);
const paleColour = (n) => `--colour: color-mix(in oklch, var(--series${n % 8}) 60%, white)`;

