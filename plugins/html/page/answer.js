// The answer at the top of the page: what a step takes, what to do first, and what that would gain.
import { hasSeveralDevices, isCut, table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { adviceOf } from 'report/links.js';
import { link } from 'report/place.js';
import { rangeOf } from 'report/sections/predictions.js';
import { stepsOfKind } from 'report/steps/words.js';

const part = (name, figure, ...details) => element('div',
  element('dt', name), figure, details.filter(Boolean).map((detail) => element('dd.detail', detail)));
const figure = (text) => element('dd.figure', text);

const gainPart = (after, ...details) => part('It would then take', figure(after), ...details);
const unknownGain = (why) => part('The gain', figure('Unknown'), why);

const sentencesOf = ({ finding }) => finding.split(/(?<=\.) (?=[A-Z])/);

function actionPart(finding, title) {
  const all = element('a', { href: '#findings' }, 'See all findings');
  if (!finding) {
    const hasKernels = table('operators').count > 0;
    return part('What to do first', element('dd.action-text', hasKernels ? 'No change stands out' : 'Unknown'),
      !hasKernels && 'This report has no kernels to judge.', all);
  }
  const [firstSentence] = sentencesOf(finding);
  const headline = element(title ? 'dd.action-text' : 'dd.claim', format.sentence(title ?? firstSentence));
  return part('What to do first', headline,
    finding.advice && element('span.deed', adviceOf(finding.advice)), all);
}

const costsTime = (finding) => finding.time_ns > 0 || finding.gain_ns > 0;

/** The kind of step that a prediction is for. Without one, the first kind: it has the most time. */
function mainKind(finding, prediction) {
  const { rows } = table('step_kinds');
  const ofDevice = rows.filter((row) => row.device_id === finding?.device_id);
  return ofDevice.find((row) => row.kind === prediction?.step_kind) ?? ofDevice[0] ?? rows[0];
}

/** For a profile without kinds of step. */
function runPart() {
  const device = table('device_time').rows.find((row) => row.window_ns > 0);
  const steps = table('steps').rows;
  return device && part('The run takes', figure(format.duration(device.window_ns)),
    hasSeveralDevices && `On device ${device.device_id}.`,
    steps.length === 0 ? 'No steps were found.' : steps.every(isCut) && 'It has no whole step.');
}

function stepPart(kind) {
  if (!kind) return runPart();
  const where = hasSeveralDevices ? ` on device ${kind.device_id}` : '';
  return part('A step takes', figure(format.duration(kind.median_ns)),
    `${kind.steps > 1 ? 'The median of' : 'The profile has'} ${stepsOfKind(kind)}${where}.`,
    link('Look inside a step', 'steps', { device: kind.device_id, kind: kind.kind }));
}

function predictedPart(finding, prediction) {
  if (!prediction && finding.gain_ns > 0) {
    const assumption = sentencesOf(finding).findLast((each) => each.includes(' would '));
    return part('The gain', figure(format.duration(finding.gain_ns)),
      assumption && format.sentence(assumption), 'This is a prediction.');
  }
  if (!prediction) {
    return unknownGain(`There is no prediction for this finding. It concerns ${format.duration(finding.time_ns)}.`);
  }
  const more = element('a', { href: '#predictions' }, 'See what this assumes');
  if (prediction.predicted_ns === null) {
    return gainPart(rangeOf(prediction), 'This profile gives only the best and the worst case.', more);
  }
  return gainPart(format.duration(prediction.predicted_ns), `Predicted range: ${rangeOf(prediction)}.`, more);
}

/** Each kind of step has a row for the finding's change. The finding quotes the one with its gain. */
function predictionOf({ change, device_id: device, gain_ns: gain }) {
  const distance = (row) => Math.abs(row.measured_ns - (row.predicted_ns ?? row.low_ns) - gain);
  return table('what_if').rows.filter((row) => row.change === change && row.device_id === device)
    .sort((a, b) => distance(a) - distance(b))[0];
}

export function profileAnswer() {
  const finding = table('findings').rows.find(costsTime);
  const prediction = finding && predictionOf(finding);
  const step = stepPart(mainKind(finding, prediction));
  return Boolean(step || finding)
    && element('dl.answer',
      step, actionPart(finding, prediction?.title), finding && predictedPart(finding, prediction));
}

export function jobAnswer(job, findings) {
  const finding = findings.find(costsTime);
  const gain = () => (finding.without_ns
    ? gainPart(format.duration(finding.without_ns), 'This is an estimate for a step without that cause.',
      finding.confidence && `The confidence is ${finding.confidence}.`)
    : unknownGain('There is no estimate for this finding.'));
  return element('dl.answer',
    part('A step takes', figure(job.step_ns ? format.duration(job.step_ns) : 'Unknown'),
      job.layout && `Layout: ${job.layout}.`, element('a', { href: '#ranks' }, 'Choose a rank to look inside')),
    finding ? [actionPart(finding), gain()]
      : part('The verdict', element('dd.claim', format.sentence(job.finding))));
}
