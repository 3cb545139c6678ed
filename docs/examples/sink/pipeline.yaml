plugins: [build/slow_tasks.so]
sources:
  npu:   {type: device_sim, tasks: 2000}
transforms:
  tasks: {type: correlate, inputs: [npu]}
  timed: {type: clock, inputs: [tasks]}
sinks:
  slow:  {type: slow_tasks, inputs: [timed], threshold: 50us}
