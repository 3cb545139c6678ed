// One report holds all pairs of runs that were compared. Its sections show the pair that the reader chose.
import { table } from 'report/data.js';
import { chooser } from 'report/place.js';

export const pairs = [
  ...new Set(['diff_wholes', 'diff_runs'].flatMap((name) => table(name).rows.map((row) => row.pair))),
];

/** Takes `render(pair)`. The pair of two single runs is null. */
export const forChosenPair = chooser('pair', (wanted) => (pairs.includes(wanted) ? wanted : pairs[0] ?? null));

export const rowsOf = (name, pair) => table(name).rows.filter((row) => row.pair === pair);
