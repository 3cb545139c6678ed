// Turns keys, the pointer and the wheel into changes of the timeline.
import { hideTip, showTip } from 'report/tooltip.js';

/** A press that moves fewer pixels is a click. */
const LEAST_DRAG = 4;
const PAN_SHARE = 0.15;
const ZOOM_FACTOR = 1.6;

function listenToKeys(timeline) {
  const actions = [
    [['+', '=', 'w'], () => timeline.zoom(1 / ZOOM_FACTOR)],
    [['-', 's'], () => timeline.zoom(ZOOM_FACTOR)],
    [['arrowleft', 'a'], () => timeline.pan(-PAN_SHARE * timeline.view.span)],
    [['arrowright', 'd'], () => timeline.pan(PAN_SHARE * timeline.view.span)],
    [['arrowup'], () => timeline.moveLane(-1)],
    [['arrowdown'], () => timeline.moveLane(1)],
    [['n'], () => timeline.step(1)],
    [['p'], () => timeline.step(-1)],
    [['enter'], () => timeline.zoomToSelection()],
    [['escape'], () => timeline.select(null)],
    [['0', 'home'], () => timeline.reset()],
  ];
  timeline.canvas.addEventListener('keydown', (event) => {
    const action = actions.find(([keys]) => keys.includes(event.key.toLowerCase()))?.[1];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  for (const type of ['focus', 'blur']) timeline.canvas.addEventListener(type, () => timeline.redraw());
}

function listenToPointer(timeline) {
  const { canvas } = timeline;
  let press = null;

  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    press = { x: event.offsetX, time: timeline.timeAt(event.offsetX), marks: event.shiftKey, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  });

  canvas.addEventListener('pointermove', (event) => {
    const { offsetX, offsetY } = event;
    const found = !press && timeline.at(offsetX, offsetY);
    if (found) showTip(event, timeline.wordsFor(found));
    else hideTip();
    if (!press) return;
    press.hasMoved ||= Math.abs(offsetX - press.x) >= LEAST_DRAG;
    if (!press.hasMoved) return;
    const time = timeline.timeAt(offsetX);
    if (press.marks) timeline.marked = { start: Math.min(press.time, time), end: Math.max(press.time, time) };
    timeline.pan(press.marks ? 0 : press.time - time);
  });

  canvas.addEventListener('pointerup', ({ offsetX, offsetY }) => {
    if (press && !press.hasMoved) {
      timeline.select(timeline.at(offsetX, offsetY));
    } else if (press?.marks) {
      timeline.show(timeline.marked);
      timeline.marked = null;
    }
    press = null;
  });

  canvas.addEventListener('pointercancel', () => (press = null));
  canvas.addEventListener('pointerleave', hideTip);
  canvas.addEventListener('dblclick', ({ offsetX }) => timeline.zoom(1 / 4, timeline.timeAt(offsetX)));
}

/** The plain wheel is left to scroll the page. A pinch on a touchpad arrives as Ctrl+wheel. */
function listenToWheel(timeline) {
  timeline.canvas.addEventListener('wheel', (event) => {
    const { offsetX, deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) {
      timeline.zoom(Math.exp(Math.max(-0.5, Math.min(0.5, deltaY / 100))), timeline.timeAt(offsetX));
    } else if (Math.abs(deltaX) > Math.abs(deltaY)) {
      timeline.pan(timeline.timeAt(deltaX) - timeline.timeAt(0));
    } else {
      return;
    }
    event.preventDefault();
  }, { passive: false });
}

export function listen(timeline) {
  listenToKeys(timeline);
  listenToPointer(timeline);
  listenToWheel(timeline);
}
