// Says why a section has no data. It names a profiler's options only where those would fill the section.
import { data, isGpu, lacks, wasSent } from 'report/data.js';
import { element } from 'report/dom.js';

const { capture } = data;
const ACTIVITIES = (device) => `activities=[ProfilerActivity.CPU, ProfilerActivity.${device}]`;
const SCHEDULE = 'schedule=schedule(wait=0, warmup=1, active=3), and prof.step() after each step';
const LEVEL = 'profiler_level=ProfilerLevel.Level1';
const hasDetails = capture?.level > 0;

/** Keeps the options of the profiler that wrote this profile, if that is known. */
function ofItsProfiler({ gpu, ...npu }) {
  if (isGpu) return gpu ? { 'torch.profiler': gpu } : null;
  if (capture?.torch) return npu.torch_npu ? { torch_npu: npu.torch_npu } : null;
  return npu;
}

/** For each kind of data, the options that collect it. Null if there are none. */
export const OPTIONS = {
  tasks: ofItsProfiler({ msprof: '--task-time=on', torch_npu: ACTIVITIES('NPU'), gpu: ACTIVITIES('CUDA') }),
  details: ofItsProfiler({ msprof: '--task-time=l1', torch_npu: `_ExperimentalConfig(${LEVEL})` }),
  pipes: ofItsProfiler({
    msprof: '--ai-core=on --aic-metrics=PipeUtilization',
    // torch_npu ignores aic_metrics at level 0.
    torch_npu: hasDetails
      ? 'aic_metrics=AiCMetrics.PipeUtilization in its _ExperimentalConfig'
      : `_ExperimentalConfig(${LEVEL}, aic_metrics=AiCMetrics.PipeUtilization)`,
  }),
  calls: ofItsProfiler({
    msprof: '--ascendcl=on --runtime-api=on',
    ...!hasDetails && { torch_npu: `_ExperimentalConfig(${LEVEL})` },
  }),
  steps: ofItsProfiler({
    torch_npu: `${ACTIVITIES('NPU')}, ${SCHEDULE}`,
    AscendCL: 'aclprofGetStepTimestamp() with ACL_STEP_START and ACL_STEP_END around each step',
    gpu: `${ACTIVITIES('CUDA')}, ${SCHEDULE}`,
  }),
};

export function missing(why, options = null, lead = 'To fill this section, profile with:') {
  const line = ([tool, option]) => element('div', element('dt', tool), element('dd', element('code', option)));
  return element('div.missing',
    element('p', element('strong', why), options && ` ${lead}`),
    options && element('dl', Object.entries(options).map(line)));
}

/** For what an exported profile may only have left out, although it was collected. Only a trace does that. */
function notExported(what, options) {
  const lead = /\.(csv|db)\b/.test(capture.form) ? 'To get them, profile with:'
    : 'If they were collected, the kernel_details.csv or database of the run has them. If not, profile with:';
  return missing(`There are no ${what} in ${capture.form}.`, options, lead);
}

/** Null if the profile has kernels. */
function withoutKernels() {
  if (!lacks('tasks')) return null;
  const where = isGpu ? '' : ' If any ran, the kernel_details.csv, trace or database of the run has them.';
  return missing(`Unknown: this profile lists no kernels.${where}`);
}

/** Null if the profile tells when its kernels ran. */
export const withoutTimeline = () => (!lacks('timeline') ? withoutKernels() : missing(
  'Unknown: this profile has durations, but no usable start times. '
  + 'If a spreadsheet saved it, the original file has them.'));

/** For a table of `summarize` that has no rows, or never came. */
export function missingTable(name, why, options, lead) {
  if (wasSent(name) && capture?.filter) return missing('There is none of this in what the filter kept.');
  if (wasSent(name)) return missing(why, options, lead);
  if (capture === null) return missing('This report got no capture of a device.', options);
  if (wasSent('api_statistic')) return missing('This was not analysed. See the option --analyses.');
  return missing(`This report got no table "${name}". Add a summarize transform to the inputs of its sink.`);
}

export const noTasks = () => (data.losses.lost > 0
  ? 'There is no device task, and records were lost: see the last section.'
  : 'There is no device task.');

/** For a table that has rows only if kernels ran. */
export function missingKernels(name) {
  if (lacks('tasks')) return withoutKernels();
  if (data.tasks.count === 0) return missingTable(name, noTasks(), OPTIONS.tasks);
  return missingTable(name, 'None of the tasks belongs to an operator.', OPTIONS.tasks,
    'Check that the program runs a kernel to its end while it is profiled, with:');
}

/** `what` is 'types' or 'shapes'. */
export function missingDetails(what) {
  if (isGpu) return missing(`This trace has no ${what} for its kernels.`);
  if (capture?.form && lacks('shapes')) return notExported(what, OPTIONS.details);
  if (hasDetails) return missing(`No operator reported its ${what}.`);
  return missing(`At level 0 operators have no ${what}.`, OPTIONS.details);
}

export function missingPipes() {
  if (isGpu) return null;
  if (capture?.pipes) return missing('No operator has pipe counters that can be true, so there are no verdicts.');
  if (capture?.form && lacks('counters')) return notExported('pipe counters', OPTIONS.pipes);
  return missing('Pipe ratios and verdicts need pipe counters.', OPTIONS.pipes, 'To get them, profile with:');
}

export function missingCalls() {
  if (capture?.form && lacks('launches')) {
    return missing(`There are no API calls in ${capture.form}. The trace or database of the same run may have them.`);
  }
  return missingTable('api_statistic', 'The profile holds no API call.', OPTIONS.calls);
}

export function missingSteps() {
  if (lacks('timeline') || lacks('tasks')) return withoutTimeline();
  return missingTable('steps', 'No step was marked, and none could be inferred.', OPTIONS.steps,
    'To mark steps, profile with everything on one of these lines:');
}
