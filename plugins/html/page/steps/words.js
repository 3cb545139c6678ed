// The names that the page gives to steps, layers and blocks.
import { table } from 'report/data.js';
import * as format from 'report/format.js';

/** A kind without evidence for a name is a letter. */
export const isLetter = (kind) => /^[A-Z]\d*$/.test(kind);

export const kindName = (kind) => (isLetter(kind) ? `Steps of kind ${kind}` : `${format.capitalised(kind)} steps`);

/** For a row of the table `step_kinds`: "3 decode steps". */
export function stepsOfKind({ kind, steps }) {
  if (!isLetter(kind)) return format.plural(steps, `${kind} step`);
  const hasOthers = table('step_kinds').rows.some((row) => row.kind !== kind);
  return `${format.plural(steps, 'step')}${hasOthers ? ` of kind ${kind}` : ''}`;
}

export const OUTSIDE = 'outside';

export function layerName(layer, kind) {
  if (layer === null || layer === OUTSIDE) return 'Outside the layers';
  return kind ? `Layer ${layer} (${kind.replace('moe', 'MoE')})` : `Layer ${layer}`;
}

const BLOCKS = { mlp: 'MLP', moe: 'MoE', rope: 'RoPE', head: 'Output head' };

export const blockName = (block) => BLOCKS[block] ?? format.capitalised(block);
