# Two devices that train together, with every kind of record that such a job leaves.
tasks: 20000
devices: 2
layers: 6
extras: [communication, steps, marks, memory, l2_cache, aicpu, fusion, torch]
graphs:
  kinds: [engine]
  kernels: 16
  replays: 2
  alike: true
