// A pipeline's stages: what one rank of each stage does during a step, and each stage's totals.
import { table } from 'report/data.js';
import { element, shape } from 'report/dom.js';
import * as format from 'report/format.js';
import { forChosenJob, rankLink, rowsOf } from 'report/job/chosen.js';
import { missing } from 'report/missing.js';
import { across, linearScale, plot, up } from 'report/plot.js';
import { dataTable, idColumn, nameColumn, timeColumn } from 'report/table.js';
import { tip } from 'report/tooltip.js';
import { leftOut, legend, note } from 'report/widgets.js';

const LANE_HEIGHT = 44;

const KINDS = {
  work: ['accent', 'Computing, or idle between kernels'],
  p2p: ['idle', 'Send or receive: mostly waiting for another stage'],
  collective: ['communication', 'Collective communication'],
};
const kindOf = (span) => KINDS[span.kind] ?? ['wait', span.kind];

function picture(spans, job) {
  const ranks = new Map(spans.map((span) => [span.stage, span.rank]));
  const stages = [...ranks.keys()].sort((a, b) => a - b);
  const lane = 100 / stages.length;
  const end = spans.reduce((most, span) => Math.max(most, span.start_ns + span.time_ns), 0);
  const x = { ...linearScale(0, end, format.offset), title: 'Time since the step began' };
  const y = {
    ticks: stages, at: (stage) => 100 - lane * (stages.indexOf(stage) + 0.5), spell: (stage) => `Stage ${stage}`,
  };
  const box = (span) => shape(`rect.is-${kindOf(span)[0]}`, {
    x: across(x.at(span.start_ns)), width: across(x.at(span.time_ns)),
    y: up(y.at(span.stage) + 0.35 * lane), height: `${0.7 * lane}%`,
    ...tip(() => [kindOf(span)[1], span.name, format.duration(span.time_ns), `Stage ${span.stage}, rank ${span.rank}`]),
  });
  const shown = stages.map((stage, i) => [i > 0 && ', ', rankLink(`rank ${ranks.get(stage)}`, job, ranks.get(stage))]);
  return [
    legend(Object.keys(KINDS).filter((kind) => spans.some((span) => span.kind === kind)).map((kind) => KINDS[kind])),
    plot({ label: 'The stages over time', x, y, height: LANE_HEIGHT * stages.length }, spans.map(box)),
    note('The picture shows one step of one rank of each stage: ', shown, '.'),
    leftOut(table('stage_spans'), 'the first stages', 'stage_spans'),
  ];
}

const COLUMNS = [
  idColumn('stage', 'Stage', { style: 'text' }),
  nameColumn('ranks', 'Ranks'),
  timeColumn('computing_ns', 'Computing'),
  timeColumn('bubble_ns', 'Bubble', 'The time in which the stage waits for another stage'),
  timeColumn('communication_ns', 'Other communication', 'Communication that no computing hides'),
  timeColumn('free_ns', 'Idle'),
];

function render(job) {
  const [rows, spans] = [rowsOf('stages', job), rowsOf('stage_spans', job)];
  if (rows.length === 0) return missing('No pipeline stages were found in this job.');
  return [
    spans.length > 0 && picture(spans, job),
    element('div.spaced', dataTable({ label: 'Stages', rows, columns: COLUMNS }).node),
    note('The times are for one step. The bubble is the time in which a stage waits for another stage.'),
  ];
}

export default { id: 'stages', title: 'Pipeline stages', tab: 'Stages', render: () => forChosenJob(render) };
