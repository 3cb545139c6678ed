// Draws the timeline on its canvas.
import * as format from 'report/format.js';
import { KINDS, lanes, lostStretches } from 'report/overview/lanes.js';
import { roundTicks } from 'report/plot.js';
import { colour } from 'report/theme.js';

export const AXIS_HEIGHT = 30;
export const LANE_HEIGHT = lanes.length <= 6 ? 44 : 30;

const PADDING = 4;
const SLICE_HEIGHT = LANE_HEIGHT - 2 * PADDING;
/** So that a lone short task can still be seen. */
const LEAST_HEIGHT = 4;
/** Narrower slices are summed by column of pixels. */
const LEAST_WIDTH = 2;
const LEAST_LABELLED_WIDTH = 36;
const PIXELS_PER_TICK = 120;
const DIMMED = 0.15;

const COLOURS = [...Object.keys(KINDS), 'step', 'text', 'faint', 'line', 'shade', 'accent', 'bad', 'on-task'];

export class Painter {
  /** `scene` is the timeline: what is in sight, and where. */
  constructor(scene) {
    this.scene = scene;
    this.pen = scene.canvas.getContext('2d');
    this.colours = Object.fromEntries(COLOURS.map((name) => [name, colour(name)]));
  }

  paint() {
    const { pen, scene } = this;
    const { canvas, width, height, gutter } = scene;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11.5px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = 'middle';

    const topOf = (row) => AXIS_HEIGHT + row * LANE_HEIGHT;
    scene.shownLanes.forEach((lane, row) => this.#laneTitle(lane, topOf(row)));
    pen.beginPath();
    pen.rect(gutter, 0, width - gutter, height);
    pen.clip();
    this.#axis();
    scene.shownLanes.forEach((lane, row) => {
      this.#lane(lane, topOf(row) + PADDING);
      if (scene.marked && (scene.marked.device ?? lane.device) === lane.device) this.#mark(scene.marked, topOf(row));
    });
  }

  #box(name, x, y, width, height, alpha = 1) {
    this.pen.fillStyle = this.colours[name];
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(x, y, width, height);
    this.pen.globalAlpha = 1;
  }

  #text(name, text, x, y) {
    this.pen.fillStyle = this.colours[name];
    this.pen.fillText(text, x, y);
  }

  /** Cuts a text off where it would pass `room`. */
  #fitted(text, room) {
    const { width } = this.pen.measureText(text);
    return width <= room ? text : `${text.slice(0, Math.max(1, Math.floor((text.length * room) / width) - 2))}…`;
  }

  /** The left edge and the width of a stretch, cut to the canvas, because huge boxes lose precision. */
  #place({ start, end }, leastWidth) {
    const left = Math.max(this.scene.xOf(start), this.scene.gutter - 2);
    return [left, Math.max(Math.min(this.scene.xOf(end), this.scene.width + 2) - left, leastWidth)];
  }

  #laneTitle(lane, top) {
    const { scene } = this;
    const isCurrent = lane === scene.lane && document.activeElement === scene.canvas;
    if (isCurrent) this.#box('shade', 0, top, scene.width, LANE_HEIGHT);
    this.#box('line', 0, top, scene.width, 1);
    const title = this.#fitted(scene.titleOf(lane), scene.gutter - 12);
    this.#text(isCurrent ? 'text' : 'faint', title, 10, top + LANE_HEIGHT / 2 + 1);
  }

  #axis() {
    const { view, gutter, width, height } = this.scene;
    const plot = width - gutter;
    const { step, ticks } = roundTicks(view.start, view.end, Math.max(3, Math.floor(plot / PIXELS_PER_TICK)));
    for (const time of ticks) {
      const x = Math.round(this.scene.xOf(time));
      this.#box('line', x, 10, 1, height);
      const text = format.offset(time, step, view.end);
      if (x + 5 + this.pen.measureText(text).width < width) this.#text('faint', text, x + 5, 18);
    }
    // Where the view lies in the whole capture.
    const scale = plot / (view.bounds.end - view.bounds.start);
    this.#box('line', gutter, 0, plot, 3);
    const left = Math.min(gutter + (view.start - view.bounds.start) * scale, width - 4);
    this.#box('accent', left, 0, Math.max(4, view.span * scale), 3);
  }

  #lane(lane, top) {
    const { scene } = this;
    const { view } = scene;
    const columns = new Map();
    for (const slice of lane.between(view.start, view.end)) {
      const [left, width] = this.#place(slice, 0);
      if (width >= LEAST_WIDTH) this.#slice(slice, left, width, top);
      else this.#gather(columns, slice, left, width);
    }
    for (const [x, { busy, lead }] of columns) {
      // A match must stand out, however short it is.
      const match = scene.matchIn(lead);
      const height = match ? SLICE_HEIGHT : Math.max(LEAST_HEIGHT, SLICE_HEIGHT * Math.min(1, busy));
      this.#box((match ?? lead.label).kind, x, top + SLICE_HEIGHT - height, 1, height, this.#alphaOf(lead));
    }

    for (const lost of lostStretches) {
      if (lost.end < view.start || (lost.device !== null && lost.device !== lane.device)) continue;
      const [left, width] = this.#place(lost, 3);
      this.#box('bad', left, top + SLICE_HEIGHT + 1, width, 2);
    }
    if (scene.selected?.lane === lane) {
      const [left, width] = this.#place(scene.selected.slice, 1);
      this.pen.strokeStyle = this.colours.text;
      this.pen.lineWidth = 2;
      if (scene.selected.slice.end >= view.start) this.pen.strokeRect(left - 1, top - 1, width + 2, SLICE_HEIGHT + 2);
    }
  }

  #alphaOf(slice) {
    return slice.label.kind === 'step' || this.scene.isHighlighted(slice) ? 1 : DIMMED;
  }

  /** Spreads a narrow slice over the columns that it touches. The longest slice of a column gives its colour. */
  #gather(columns, slice, left, width) {
    const density = slice.busy / (slice.end - slice.start || 1);
    const outranks = (other) => (this.#alphaOf(slice) - this.#alphaOf(other) || slice.busy - other.busy) > 0;
    for (let x = Math.floor(left); x <= left + width; x++) {
      if (!columns.has(x)) columns.set(x, { busy: 0, lead: slice });
      const column = columns.get(x);
      column.busy += density * (Math.min(x + 1, left + width) - Math.max(x, left));
      if (outranks(column.lead)) column.lead = slice;
    }
  }

  #slice(slice, left, width, top) {
    const { kind, name } = this.scene.matchIn(slice) ?? slice.label;
    const alpha = this.#alphaOf(slice);
    const height = Math.max(LEAST_HEIGHT, SLICE_HEIGHT * Math.min(1, slice.busy / (slice.end - slice.start)));
    // A hairline parts neighbours.
    this.#box(kind, left, top + SLICE_HEIGHT - height, width > 5 ? width - 1 : width, height, alpha);
    if (width < LEAST_LABELLED_WIDTH || alpha < 1 || height < SLICE_HEIGHT * 0.7) return;
    const text = this.#fitted(slice.count > 1 ? format.plural(slice.count, 'task') : name, width - 12);
    const isPale = kind === 'wait' || kind === 'step';
    this.#text(isPale ? 'text' : 'on-task', text, left + 6, top + SLICE_HEIGHT - height / 2 + 1);
  }

  #mark(stretch, top) {
    if (stretch.end < this.scene.view.start) return;
    const [left, width] = this.#place(stretch, 1);
    this.#box('accent', left, top, width, LANE_HEIGHT, 0.12);
    for (const x of [left, left + width - 1]) this.#box('accent', x, top, 1, LANE_HEIGHT);
  }
}
