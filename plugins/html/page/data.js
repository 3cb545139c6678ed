// The data that the sink wrote into the page.

export const data = JSON.parse(document.getElementById('data').textContent);

/** The types of columns, as in plugin.h. */
export const TYPES = { text: 1, integer: 2, real: 3, duration: 4, instant: 5 };

/** A report without a capture, such as PyPTO's, counts from the first instant in its tables. */
const firstInstant = () => Object.values(data.tables)
  .flatMap(({ types, rows }) => rows[0]?.filter((_, i) => types[i] === TYPES.instant) ?? []).find(Boolean);

const origin = BigInt(data.capture?.start ?? data.overview.origin ?? firstInstant() ?? 0);

/** Instants are strings of digits. Their distance from the start of the capture fits a double, to the ns. */
export const sinceOrigin = (instant) => (instant === null ? null : Number(BigInt(instant) - origin));

/** Whether a column holds lengths of time. The page has all of those in ns. */
export const isDuration = (type, unit) => type === TYPES.duration || (type === TYPES.real && unit === 'us');

function readCell(value, type, unit) {
  if (type === TYPES.instant) return sinceOrigin(value);
  if (value === '') return null;
  return value !== null && type === TYPES.real && unit === 'us' ? 1000 * value : value;
}

/**
 * Gives rows as objects by the ids of their columns, with null in empty cells and instants as ns since the origin.
 * `count` includes the rows that the sink left out.
 */
function read(sent) {
  const { ids, types, units } = sent;
  const object = (row) => Object.fromEntries(ids.map((id, i) => [id, readCell(row[i] ?? null, types[i], units[i])]));
  return { ...sent, rows: sent.rows.map(object) };
}

const tables = new Map(Object.entries(data.tables).map(([name, sent]) => [name, read(sent)]));

/** A table that never came reads as one without rows. */
export const table = (name) => tables.get(name) ?? { count: 0, rows: [] };
export const wasSent = (name) => tables.has(name);
/** The names of the tables that have rows, but no section of their own. Only those come with a help. */
export const moreTables = [...tables.keys()].filter((name) => 'help' in table(name) && table(name).count > 0);
export const losses = { reasons: read(data.losses.reasons), places: read(data.losses.places) };

/** Each device's steps, in groups of up to `stepsPerGroup` neighbours. The table has the longest step of each group. */
export const stepsPerGroup = data.step_groups.size;
export const stepGroups = stepsPerGroup === 1
  ? table('steps').rows.map(({ device_id: device, step, start_ns: start, time_ns: time }) =>
    ({ device, first: step, last: step, start, end: start + time }))
  : data.step_groups.groups.map(([device, first, last, start, end]) =>
    ({ device, first, last, start: sinceOrigin(start), end: sinceOrigin(end) }));

/** Whether only a part of a step is in the report. */
export const isCut = (step) => step.cut === 'YES';

export const devicesOf = (rows) =>
  [...new Set(rows.map((row) => row.device_id))].filter(Number.isInteger).sort((a, b) => a - b);
export const hasSeveralDevices = devicesOf(table('device_time').rows).length > 1;
export const hasCores = table('core_rounds').count > 0;
export const hasOnlyCores = hasCores && data.capture === null;
export const isGpu = data.capture?.gpu === true;
/** Whether the profile cannot tell this: 'launches', 'host_calls', 'timeline', 'shapes', 'counters' or 'tasks'. */
export const lacks = (what) => data.capture?.unknown?.includes(what) ?? false;
export const hasTimeline = data.overview.lanes.length > 0;
