// The overview's lanes. A slice is {start, end, busy, count, label}: one task or step, or a bin of several.
// A bin of tasks has `members` too: the labels that are known to be in it.
import { data, isGpu, losses, sinceOrigin, stepGroups } from 'report/data.js';

/** What a task can be. Each is also the name of a colour. */
export const KINDS = {
  cube: isGpu ? 'Kernel' : 'AI Core',
  vector: 'Vector core',
  mixed: 'Mixed',
  cpu: 'AI CPU',
  communication: 'Communication',
  copy: 'Copy',
  wait: 'Wait or control',
};

const KIND_PATTERNS = [
  ['communication', /^COMMUNICATION$/],
  ['cube', /^KERNEL$/],
  ['mixed', /MIX|FFTS/],
  ['vector', /AIV|VECTOR/],
  ['cube', /AI_?CORE|^AIC$/],
  ['cpu', /CPU/],
  ['copy', /MEMCPY|MEMSET|DMA/],
];

export const labels = data.overview.labels.map(([name, type]) => ({
  name: name ?? `${type ?? 'Task'} (name left out)`,
  type,
  kind: KIND_PATTERNS.find(([, pattern]) => pattern.test(type))?.[0] ?? 'wait',
}));

/** The labels that a bin records even if they are not its longest task's. */
export const tracked = data.overview.tracked.map((number) => labels[number]);

/** A set is sent as hexadecimal digits. Its lowest bit stands for the first tracked label. */
const memberSets = data.overview.sets.map((digits) => {
  const bits = BigInt(`0x${digits}`).toString(2);
  return tracked.filter((_, i) => bits.at(-1 - i) === '1');
});

class Lane {
  constructor(title, device, slices, stream = null) {
    Object.assign(this, { title, device, slices, stream });
    // Slices may overlap, so only the greatest end so far is in order.
    let reach = -Infinity;
    this.reach = slices.map(({ end }) => (reach = Math.max(reach, end)));
  }

  /** The index of the first slice that reaches `time`. */
  firstAt(time) {
    let [low, high] = [0, this.slices.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.reach[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  between(start, end) {
    const found = [];
    for (let i = this.firstAt(start); i < this.slices.length && this.slices[i].start <= end; i++) {
      if (this.slices[i].end >= start) found.push(this.slices[i]);
    }
    return found;
  }

  /** The slice closest to `time`, if it is within `margin`. Of several there, the last to start. */
  near(time, margin) {
    const distance = ({ start, end }) => Math.max(start - time, time - end, 0);
    return this.between(time - margin, time + margin)
      .reduce((best, slice) => (best && distance(best) < distance(slice) ? best : slice), null);
  }
}

function decode(numbers) {
  const slices = [];
  for (let i = 0, end = sinceOrigin(data.overview.origin); i < numbers.length;) {
    const start = end + numbers[i++];
    end = start + numbers[i++];
    const label = labels[numbers[i++]];
    const count = numbers[i++];
    const busy = count > 1 ? numbers[i++] : end - start;
    slices.push({ start, end, label, count, busy, members: count > 1 ? memberSets[numbers[i++]] : null });
  }
  return slices;
}

function stepLane(device) {
  const slice = ({ first, last, start, end }) => ({
    start,
    end,
    busy: end - start,
    count: 1,
    label: { name: first === last ? `Step ${first}` : `Steps ${first} to ${last}`, type: null, kind: 'step' },
  });
  const slices = stepGroups.filter((group) => group.device === device && group.start !== null).map(slice);
  return slices.length > 0 ? [new Lane('Steps', device, slices.sort((a, b) => a.start - b.start))] : [];
}

function taskLane({ kind, device, stream, slices }) {
  const title = {
    stream: `Stream ${stream}`,
    subtasks: `Sub-tasks of ${stream}`,
    collectives: 'Collectives',
    xpu: `XPU ${device}, stream ${stream}`,
    others: 'Other streams',
  }[kind];
  return new Lane(title, kind === 'xpu' ? null : device, decode(slices), kind === 'stream' ? stream : null);
}

export const taskLanes = data.overview.lanes.map(taskLane);

/** Each device's steps come before its streams. */
export const lanes = taskLanes.flatMap(
  (lane, i) => (lane.device === taskLanes[i - 1]?.device ? [lane] : [...stepLane(lane.device), lane]));

const tasks = taskLanes.flatMap((lane) => lane.slices);
const kinds = new Set(tasks.map(({ label }) => label.kind));
export const usedKinds = Object.keys(KINDS).filter((kind) => kinds.has(kind));

const extentOf = (slices) => slices.reduce(
  (extent, { start, end }) => ({ start: Math.min(extent.start, start), end: Math.max(extent.end, end) }),
  { start: Infinity, end: -Infinity });

export const everything = extentOf(lanes.flatMap((lane) => lane.slices));

/** Profiling often starts seconds before the first kernel. This leaves out the control tasks at both ends. */
const working = tasks.filter(({ label }) => label.kind !== 'wait');
export const work = extentOf(working.length > 0 ? working : tasks);

export const lostStretches = losses.places.rows
  .filter((row) => row.lost && row.start_ns !== null)
  .map((row) => ({ start: row.start_ns, end: row.end_ns, device: row.device_id }));
