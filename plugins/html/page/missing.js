// Says why a section has no data, and which profiler option would fill it.
import { data, wasSent } from 'report/data.js';
import { element } from 'report/dom.js';

/** For each kind of data, the options that collect it. */
export const OPTIONS = {
  tasks: {
    msprof: '--task-time=on',
    torch_npu: 'activities=[ProfilerActivity.CPU, ProfilerActivity.NPU]',
  },
  details: {
    msprof: '--task-time=l1',
    torch_npu: '_ExperimentalConfig(profiler_level=ProfilerLevel.Level1)',
  },
  pipes: {
    msprof: '--ai-core=on --aic-metrics=PipeUtilization',
    torch_npu: '_ExperimentalConfig(profiler_level=ProfilerLevel.Level1, aic_metrics=AiCMetrics.PipeUtilization)',
  },
  calls: {
    msprof: '--ascendcl=on --runtime-api=on',
    torch_npu: '_ExperimentalConfig(profiler_level=ProfilerLevel.Level1)',
  },
  steps: {
    torch_npu: 'schedule=schedule(wait=0, warmup=1, active=3), and prof.step() after each step',
    AscendCL: 'aclprofGetStepTimestamp() with ACL_STEP_START and ACL_STEP_END around each step',
  },
};

export function missing(why, options = null, lead = 'To fill this section, profile with:') {
  const line = ([tool, option]) => element('div', element('dt', tool), element('dd', element('code', option)));
  return element('div.missing',
    element('p', element('strong', why), options && ` ${lead}`),
    options && element('dl', Object.entries(options).map(line)));
}

/** For a table of `summarize` that has no rows, or never came. */
export function missingTable(name, why, options, lead) {
  if (wasSent(name)) return missing(why, options, lead);
  if (data.capture === null) return missing('This report got no capture of a device.', options);
  if (wasSent('api_statistic')) return missing('This was not analysed. See the option --analyses.');
  return missing(`This report got no table "${name}". Add a summarize transform to the inputs of its sink.`);
}

export const noTasks = () => (data.losses.lost > 0
  ? 'There is no device task, and records were lost: see the last section.'
  : 'There is no device task.');

/** For a table that has rows only if kernels ran. */
export function missingKernels(name) {
  if (data.tasks.count === 0) return missingTable(name, noTasks(), OPTIONS.tasks);
  return missingTable(name, 'None of the tasks belongs to an operator.', OPTIONS.tasks,
    'Check that the program runs a kernel to its end while it is profiled, with:');
}
