// The timeline's state: what is in sight, highlighted and selected. Every change redraws it.
import { isGpu } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { everything, lanes, taskLanes, work } from 'report/overview/lanes.js';
import { AXIS_HEIGHT, LANE_HEIGHT, Painter } from 'report/overview/paint.js';
import { around, View } from 'report/overview/view.js';
import { pager, swatch } from 'report/widgets.js';

const DEVICE = isGpu ? 'GPU' : 'NPU';
const LANES_PER_PAGE = 20;
const MARGIN = 0.01;
/** How many pixels from a slice the pointer may be. */
const REACH = 4;
/** How many tasks are shown on each side of a single moment. */
const NEIGHBOURS = 10;

const fullest = (some) => some.reduce((most, lane) => (lane.slices.length > most.slices.length ? lane : most));
const hasSeveralDevices = new Set(lanes.map((lane) => lane.device).filter(Number.isInteger)).size > 1;

export class Timeline {
  view = new View(around(everything, MARGIN));
  /** The lane that the keys act on. */
  lane = fullest(taskLanes);
  /** {lane, slice} */
  selected = null;
  /** A stretch of time that is shaded: on the lanes of its `device`, or else on all. `what` says what it is. */
  marked = null;
  /** The set of labels that are highlighted. Null if nothing is searched for. */
  matches = null;
  /** The {lane, slice} pairs with those labels, by start. */
  found = [];

  canvas = element('canvas.timeline', {
    tabindex: 0, role: 'application', 'aria-label': 'Tasks by stream and time', 'aria-describedby': 'overview-keys',
  });
  range = element('output.lead', { 'aria-label': 'Time in sight' });
  details = element('p.selection', { role: 'status' });
  pages = pager(LANES_PER_PAGE, 'lane', (page) => this.#goTo(lanes[page * LANES_PER_PAGE]));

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

  /** The highlighted label in a slice, if it has one. */
  matchIn({ label, members }) {
    return this.matches && (this.matches.has(label) ? label : members?.find((member) => this.matches.has(member)));
  }

  isHighlighted(slice) {
    return this.matches === null || Boolean(this.matchIn(slice));
  }

  /** Takes a set of labels, or null. It turns to a page of lanes with a match, of `device` if that has one. */
  highlight(matches, device = this.lane.device) {
    this.matches = matches;
    const foundIn = (lane) => lane.slices.filter((slice) => this.isHighlighted(slice))
      .map((slice) => ({ lane, slice }));
    this.found = matches === null ? [] : taskLanes.flatMap(foundIn).sort((a, b) => a.slice.start - b.slice.start);
    const inSight = this.found.filter(({ slice }) => this.#isInSight(slice));
    const best = inSight.find(({ lane }) => lane.device === device) ?? inSight[0] ?? this.found[0];
    this.lane = best?.lane ?? this.lane;
    if (best && inSight.length === 0 && !this.marked) this.#bringIntoSight(best.slice);
    this.redraw();
  }

  /** If the shaded stretch has no match on its device, selects the nearest match there, and returns true. */
  goToMatchOutside() {
    const { marked } = this;
    const ofDevice = this.found.filter(({ lane }) => marked && [null, lane.device].includes(marked.device));
    if (ofDevice.length === 0) return false;
    const distance = ({ slice }) => Math.max(slice.start - marked.end, marked.start - slice.end);
    const nearest = ofDevice.reduce((best, each) => (distance(each) < distance(best) ? each : best));
    if (distance(nearest) < 0) return false;
    this.#bringIntoSight(nearest.slice);
    this.select(nearest);
    return true;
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

  /** Shades a stretch, and turns to the lane of its stream. The device and the stream may be null. */
  showTime({ start, end, device, stream, what }) {
    const ofDevice = taskLanes.filter((lane) => lane.device === device);
    const ofStream = ofDevice.find((lane) => stream !== null && lane.stream === stream);
    this.lane = ofStream ?? fullest(ofDevice.length > 0 ? ofDevice : taskLanes);
    this.marked = { start, end, device, what };
    this.select(null);
    this.show(end - start > 1 ? around(this.marked, 0.25) : this.#surroundings(start));
  }

  #surroundings(time) {
    const { slices } = this.lane;
    const index = this.lane.firstAt(time);
    const near = slices.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS);
    return around({ start: Math.min(time, near[0].start), end: Math.max(time, near.at(-1).end) }, 0.05);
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

  /** Selects the next slice, or with -1 the previous: of the matches in all lanes, or without a search of the lane. */
  step(by) {
    const { lane, view, selected } = this;
    const all = this.matches ? this.found : lane.slices.map((slice) => ({ lane, slice }));
    const at = selected && this.#isInSight(selected.slice) ? all.findIndex(({ slice }) => slice === selected.slice)
      : -1;
    const first = () => (by > 0 ? all.find(({ slice }) => slice.end >= view.start) ?? all[0]
      : all.findLast(({ slice }) => slice.start <= view.end) ?? all.at(-1));
    const next = at >= 0 ? all[at + by] : first();
    if (!next) return;
    this.#bringIntoSight(next.slice);
    this.select(next);
  }

  select(found) {
    this.selected = found;
    this.lane = found?.lane ?? this.lane;
    fill(this.details, this.#description());
    this.redraw();
  }

  /** The name of a {lane, slice}, and then its figures. */
  wordsFor({ lane, slice: { start, end, busy, count, label } }) {
    const words = count > 1
      ? [format.plural(count, 'task'), `busy for ${format.duration(busy)} of ${format.duration(end - start)}`,
        `the longest is ${label.name}`]
      : [label.name, format.duration(busy), label.type !== label.name && label.type];
    return [...words, `at ${format.offset(start, 1)}`, this.titleOf(lane)].filter(Boolean);
  }

  #description() {
    if (this.selected) {
      const [name, ...words] = this.wordsFor(this.selected);
      return [element('strong', swatch(this.selected.slice.label.kind), name), ' ', element('span', words.join(' · '))];
    }
    if (!this.marked?.what) return element('span.aside', 'Click a task, or press N, to see its name and times.');
    const { start, end, what } = this.marked;
    const words = [end - start > 1 && format.duration(end - start), `at ${format.offset(start, 1)}`,
      this.marked.device !== null && `${DEVICE} ${this.marked.device}`];
    return [element('strong', what), ' ', element('span', words.filter(Boolean).join(' · '))];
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

  #bringIntoSight(slice) {
    if (!this.#isInSight(slice)) this.view.pan(slice.start - this.view.start - this.view.span / 2);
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
