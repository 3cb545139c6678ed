// Axes for pictures. Places are percentages, so a picture follows the width of the window and its text keeps its size.
import { element, shape } from 'report/dom.js';

/** Round values from `start` to `end`, at most `most` of them, and the step between them. */
export function roundTicks(start, end, most) {
  const span = end - start || 1;
  const power = 10 ** Math.floor(Math.log10(span / most));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => span / each <= most);
  const first = Math.ceil(start / step);
  const count = Math.min(Math.floor(end / step) - first, most) + 1;
  return { step, ticks: Array.from({ length: count }, (_, i) => (first + i) * step) };
}

// A scale has `ticks`, `at(value)` from 0 to 100, and `spell(tick)`.

/** `spell` also gets the step between ticks, and the end. */
export function linearScale(start, end, spell, most = 5) {
  const { step, ticks } = roundTicks(start, end, most);
  return {
    ticks, at: (value) => (100 * (value - start)) / (end - start || 1), spell: (tick) => spell(tick, step, end),
  };
}

/** From the power of ten below the positive `values` to that above them. */
export function logScale(values) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(...values))));
  const every = Math.ceil((high - low) / 6);
  const ticks = Array.from({ length: Math.floor((high - low) / every) + 1 }, (_, i) => 10 ** (low + i * every));
  return {
    start: 10 ** low,
    end: 10 ** high,
    ticks,
    at: (value) => (100 * (Math.log10(value) - low)) / (high - low),
    spell: (tick) => tick.toLocaleString('en-US', { maximumSignificantDigits: 1, notation: 'compact' }),
  };
}

/** A place from the left, and a place from the bottom, as attributes. */
export const across = (at) => `${at}%`;
export const up = (at) => `${100 - at}%`;

/** A 'polyline' or 'polygon' through [x, y] places. */
export const path = (selector, places) =>
  shape('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none' },
    shape(selector, { points: places.map(([x, y]) => `${x},${100 - y}`).join(' ') }));

/** `x` and `y` are scales, each with an optional `title`. `marks` are shapes. */
export function plot({ label, x, y, height = 260 }, marks, attributes = {}) {
  const column = (tick) => [
    shape('line.grid', { x1: across(x.at(tick)), x2: across(x.at(tick)), y1: 0, y2: '100%' }),
    shape('text.x-tick', { x: across(x.at(tick)), y: '100%', dy: 16 }, x.spell(tick)),
  ];
  const row = (tick) => [
    shape('line.grid', { x1: 0, x2: '100%', y1: up(y.at(tick)), y2: up(y.at(tick)) }),
    shape('text.y-tick', { x: -8, y: up(y.at(tick)), dy: 4 }, y.spell(tick)),
  ];
  return element('figure.plot',
    y.title && element('p.y-title', y.title),
    shape('svg', { role: 'img', 'aria-label': label, height, ...attributes },
      x.ticks.map(column), y.ticks.map(row), marks),
    x.title && element('p.x-title', x.title));
}
