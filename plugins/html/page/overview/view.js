// The stretch of time that is in sight.

const LEAST_SPAN = 100;

/** A little wider than the given stretch. */
export function around({ start, end }, share) {
  const margin = Math.max((end - start) * share, LEAST_SPAN / 2);
  return { start: start - margin, end: end + margin };
}

export class View {
  constructor(bounds) {
    this.bounds = bounds;
    this.show(bounds);
  }

  get span() {
    return this.end - this.start;
  }

  /** Keeps within the bounds. */
  show({ start, end }) {
    const span = this.#allowed(end - start);
    this.start = Math.max(this.bounds.start, Math.min(start, this.bounds.end - span));
    this.end = this.start + span;
  }

  /** Multiplies the span, and keeps the time `fixed` where it is. */
  zoom(factor, fixed) {
    const span = this.#allowed(this.span * factor);
    const start = fixed - ((fixed - this.start) * span) / this.span;
    this.show({ start, end: start + span });
  }

  pan(time) {
    this.show({ start: this.start + time, end: this.end + time });
  }

  #allowed(span) {
    const { start, end } = this.bounds;
    // Far from the origin, as with a damaged time, doubles cannot tell the ends of a short span apart.
    return Math.max(Math.min(span, end - start), LEAST_SPAN, Math.max(-start, end) * 2 ** -44);
  }
}
