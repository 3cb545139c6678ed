// Spells numbers for people. Times are ns.

export const ABSENT = '–';

const UNITS = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']];

const orAbsent = (spell) => (value, ...rest) => ((value ?? null) === null ? ABSENT : spell(value, ...rest));
const BY_DECIMALS = Array.from({ length: 10 },
  (_, n) => new Intl.NumberFormat('en-US', { minimumFractionDigits: n, maximumFractionDigits: n }));
// What rounds to zero has no sign.
const fixed = (value, decimals) => BY_DECIMALS[Math.min(decimals, 9)].format(value).replace(/^-(?=[0.]+$)/, '');
const unitOf = (ns) => UNITS.find(([size]) => Math.abs(ns) >= size) ?? UNITS.at(-1);

export const count = orAbsent((value) => fixed(value, 0));
export const real = orAbsent((value) => fixed(value, Math.abs(value) >= 100 ? 0 : 2));
export const percent = orAbsent((value) => (value > 0 && value < 0.05 ? '<0.1%' : `${fixed(value, 1)}%`));
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** With three or four digits. */
export const duration = orAbsent((ns) => {
  if (ns === 0) return '0';
  const [size, unit] = unitOf(ns);
  const value = ns / size;
  return `${fixed(value, size === 1 ? 0 : Math.abs(value) < 100 ? 2 : 1)}\u00a0${unit}`;
});

/** To the ns, in the unit of the CSV files. */
export const microseconds = (ns) => `${fixed(ns / 1e3, 3)} µs`;

/** A time since the report's origin, with enough decimals to tell apart times that differ by `step`. */
export const offset = orAbsent((ns, step = 1e3, largest = ns) => {
  const [size, unit] = unitOf(largest);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  return `${fixed(ns / size, decimals)}\u00a0${unit}`;
});

export const date = (instant) =>
  `${new Date(Number(BigInt(instant) / 1_000_000n)).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

export const capitalised = orAbsent((text) => text.charAt(0).toUpperCase() + text.slice(1));

/** For a number that names something, such as a stream. */
export const id = orAbsent(String);

/** Spells a change with its sign, as in signed(duration)(-5). */
export const signed = (spell) => orAbsent((value) => {
  const size = spell(Math.abs(value));
  return /^[^1-9]*$|^</.test(size) ? size : `${value < 0 ? '−' : '+'}${size}`;
});

export const megabytes = orAbsent((value) => `${fixed(value, Math.abs(value) >= 100 ? 0 : 2)}\u00a0MB`);

/** A sentence of an analysis. Those are written for a terminal, with "us" for µs. */
export const sentence = orAbsent((text) =>
  text.replace(/(?<=\d) (ns|us|µs|ms|s)\b/g, (_, unit) => `\u00a0${unit === 'us' ? 'µs' : unit}`)
    .replaceAll(' -> ', ' → '));

/** For the name of a chip in a table. A profile gives the same name to a 910B and a 910_93. */
export const chip = orAbsent((name) => (name === '910B' ? '910B or 910_93' : name));

/** For the unit of work that a time is for. */
export const unitOfWork = orAbsent((unit) => (unit === 'run' ? 'the whole run' : `one ${unit}`));
