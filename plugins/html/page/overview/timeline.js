// The overview's state: what is in sight, highlighted and selected. Every change redraws it.
import { isGpu } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { everything, labels, lanes, work } from 'report/overview/lanes.js';
import { AXIS_HEIGHT, LANE_HEIGHT, Painter } from 'report/overview/paint.js';
import { around, View } from 'report/overview/view.js';
import { matcher, pager, swatch } from 'report/widgets.js';

const DEVICE = isGpu ? 'GPU' : 'NPU';
const LANES_PER_PAGE = 20;
const MARGIN = 0.01;
/** How many pixels from a slice the pointer may be. */
const REACH = 4;

const hasSeveralDevices = new Set(lanes.map((lane) => lane.device).filter(Number.isInteger)).size > 1;

export class Timeline {
  view = new View(around(everything, MARGIN));
  /** The lane that the keys act on. */
  lane = lanes.reduce((most, lane) => (lane.slices.length > most.slices.length ? lane : most));
  /** {lane, slice} */
  selected = null;
  /** A stretch of time that is shaded. */
  marked = null;

  canvas = element('canvas.timeline', {
    tabindex: 0, role: 'application', 'aria-label': 'Tasks by stream and time', 'aria-describedby': 'overview-keys',
  });
  range = element('output.lead', { 'aria-label': 'Time in sight' });
  details = element('p.selection', { role: 'status' });
  pages = pager(LANES_PER_PAGE, 'lane', (page) => this.#goTo(lanes[page * LANES_PER_PAGE]));

  #dimmed = new Set();
  #frame = 0;

  constructor() {
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    document.addEventListener('themechange', () => this.redraw());
    this.reset();
  }

  get #page() {
    return Math.floor(lanes.indexOf(this.lane) / LANES_PER_PAGE);
  }

  get shownLanes() {
    return lanes.slice(this.#page * LANES_PER_PAGE, (this.#page + 1) * LANES_PER_PAGE);
  }

  titleOf(lane) {
    return hasSeveralDevices && lane.device !== null ? `${DEVICE} ${lane.device} · ${lane.title}` : lane.title;
  }

  xOf(time) {
    return this.gutter + ((time - this.view.start) / this.view.span) * (this.width - this.gutter);
  }

  timeAt(x) {
    return this.view.start + ((x - this.gutter) / (this.width - this.gutter)) * this.view.span;
  }

  /** The {lane, slice} at a point of the canvas, or null. */
  at(x, y) {
    const lane = this.shownLanes[Math.floor((y - AXIS_HEIGHT) / LANE_HEIGHT)];
    const slice = x >= this.gutter && lane?.near(this.timeAt(x), this.timeAt(x + REACH) - this.timeAt(x));
    return slice ? { lane, slice } : null;
  }

  isHighlighted(label) {
    return !this.#dimmed.has(label);
  }

  highlight(query) {
    const matches = matcher(query);
    this.#dimmed = new Set(labels.filter(({ name, type }) => !matches(`${name}\n${type ?? ''}`)));
    this.redraw();
  }

  show(stretch) {
    this.view.show(stretch);
    this.redraw();
  }

  reset() {
    this.marked = null;
    this.select(null);
    this.show(around(work, MARGIN));
  }

  showTime({ start, end, device }) {
    this.marked = { start, end };
    if (device !== this.lane.device) this.lane = lanes.find((lane) => lane.device === device) ?? this.lane;
    this.show(around(this.marked, 0.25));
  }

  /** About the given time, else the selection if that is in sight, else the middle. */
  zoom(factor, fixed = this.#centre()) {
    this.view.zoom(factor, fixed);
    this.redraw();
  }

  zoomToSelection() {
    if (this.selected) this.show(around(this.selected.slice, 1));
  }

  pan(time) {
    this.view.pan(time);
    this.redraw();
  }

  moveLane(by) {
    const lane = lanes[lanes.indexOf(this.lane) + by];
    if (lane) this.#goTo(lane);
  }

  /** Selects the next highlighted slice of the lane, or with -1 the previous, and brings it into sight. */
  step(by) {
    const { lane, view, selected } = this;
    const from = selected?.lane === lane && this.#isInSight(selected.slice)
      ? lane.slices.indexOf(selected.slice) + by
      : Math.min(lane.firstAt(by > 0 ? view.start : view.end), lane.slices.length - 1);
    for (let i = from; i >= 0 && i < lane.slices.length; i += by) {
      const slice = lane.slices[i];
      if (!this.isHighlighted(slice.label)) continue;
      if (!this.#isInSight(slice)) view.pan(slice.start - view.start - view.span / 2);
      this.select({ lane, slice });
      return;
    }
  }

  select(found) {
    this.selected = found;
    this.lane = found?.lane ?? this.lane;
    this.describe(found);
    this.redraw();
  }

  /** Spells out a {lane, slice} below the canvas. */
  describe(found) {
    if (!found) {
      fill(this.details, element('span.aside', 'Point at a task, or press N, to see its name and times.'));
      return;
    }
    const { start, end, busy, count, label } = found.slice;
    const words = count > 1
      ? [`busy for ${format.duration(busy)} of ${format.duration(end - start)}`, `the longest is ${label.name}`]
      : [format.duration(busy), label.type !== label.name && label.type];
    words.push(`at ${format.offset(start, 1)}`, this.titleOf(found.lane));
    fill(this.details,
      element('strong', swatch(label.kind), count > 1 ? format.plural(count, 'task') : label.name), ' ',
      element('span', words.filter(Boolean).join(' · ')));
  }

  redraw() {
    const { start, end, span } = this.view;
    const spell = (time) => format.offset(time, span / 100, end);
    this.range.textContent = `${format.duration(span)} in sight, from ${spell(start)} to ${spell(end)}`;
    this.pages.show(this.#page, lanes.length);
    this.height = AXIS_HEIGHT + Math.min(lanes.length, LANES_PER_PAGE) * LANE_HEIGHT;
    this.canvas.style.height = `${this.height}px`;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      this.width = this.canvas.clientWidth;
      const longest = Math.max(...this.shownLanes.map((lane) => this.titleOf(lane).length));
      this.gutter = Math.round(Math.min(24 + 6.5 * longest, this.width * 0.4));
      new Painter(this).paint();
    });
  }

  #goTo(lane) {
    this.lane = lane;
    this.selected = null;
    fill(this.details, element('strong', this.titleOf(lane)), ' ', element('span.aside', 'Press N for its next task.'));
    this.redraw();
  }

  #isInSight({ start, end }) {
    return end >= this.view.start && start <= this.view.end;
  }

  #centre() {
    const slice = this.selected?.slice;
    const { start, end } = slice && this.#isInSight(slice) ? slice : this.view;
    return (Math.max(start, this.view.start) + Math.min(end, this.view.end)) / 2;
  }
}
