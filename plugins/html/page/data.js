// The data that the sink wrote into the page.

export const data = JSON.parse(document.getElementById('data').textContent);

const origin = BigInt(data.capture?.start ?? data.overview.origin ?? 0);

/** Instants are strings of digits. Their distance from the start of the capture fits a double, to the ns. */
export const sinceOrigin = (instant) => (instant === null ? null : Number(BigInt(instant) - origin));

/**
 * Gives rows as objects by column, with null in empty cells and times since the origin in "Start(us)" and "End(us)".
 * `count` includes the rows that the sink left out.
 */
function read({ columns, count, rows }) {
  const cell = (column, value) => (/^(Start|End)\(us\)$/.test(column) ? sinceOrigin(value) : value);
  const object = (row) => Object.fromEntries(columns.map((column, i) => [column, cell(column, row[i] ?? null)]));
  return { count, rows: rows.map(object) };
}

const tables = new Map(Object.entries(data.tables).map(([name, sent]) => [name, read(sent)]));

/** A table that never came reads as one without rows. */
export const table = (name) => tables.get(name) ?? { count: 0, rows: [] };
export const wasSent = (name) => tables.has(name);
export const losses = { reasons: read(data.losses.reasons), places: read(data.losses.places) };

export const devicesOf = (rows) =>
  [...new Set(rows.map((row) => row.Device_id))].filter(Number.isInteger).sort((a, b) => a - b);
export const hasSeveralDevices = devicesOf(table('device_time').rows).length > 1;
export const hasCores = table('core_rounds').count > 0;
export const hasOnlyCores = hasCores && data.capture === null;
export const isCluster = wasSent('ranks');
