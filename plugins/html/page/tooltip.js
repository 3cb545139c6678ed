// One box of text that stays beside the pointer, and inside the window.
import { element, fill } from 'report/dom.js';

const DISTANCE = 14;
const box = element('div.tooltip', { role: 'tooltip', hidden: '' });

export function hideTip() {
  box.hidden = true;
}

/** The first line is bold. Lines that are absent are left out. */
export function showTip({ clientX, clientY }, [first, ...lines]) {
  document.body.append(fill(box, element('strong', first), lines.filter(Boolean).map((line) => element('div', line))));
  box.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const beside = (pointer, size, room) =>
    Math.max(0, pointer + DISTANCE + size <= room ? pointer + DISTANCE : pointer - DISTANCE - size);
  box.style.translate =
    `${beside(clientX, box.offsetWidth, clientWidth)}px ${beside(clientY, box.offsetHeight, clientHeight)}px`;
}

/** The attributes that give an element a tooltip with the result of `lines()`. */
export const tip = (lines) => ({ onpointermove: (event) => showTip(event, lines()), onpointerleave: hideTip });

for (const type of ['popstate', 'wheel', 'keydown']) addEventListener(type, hideTip, { passive: true });
