# Profiles a simulated 910B: prints a summary, and writes tables, a report and a timeline into out/demo.
#   npupipe run configs/demo.yaml
sources:
  npu:     {type: device_sim, tasks: 20000, seed: 1}   # the same bytes as a real capture holds
transforms:
  tasks:   {type: correlate, inputs: [npu]}            # begin with end, task with launch and operator
  timed:   {type: clock, inputs: [tasks]}              # ticks to nanoseconds
  ops:     {type: pmu_decode, inputs: [timed]}         # counters to metrics
  totals:  {type: summarize, inputs: [ops]}            # statistics, as tables
sinks:
  tables:  {type: csv, inputs: [ops, totals], dir: "${OUT:-out/demo}"}
  report:  {type: html, inputs: [ops, totals], dir: "${OUT:-out/demo}"}
  trace:   {type: perfetto, inputs: [ops, totals], dir: "${OUT:-out/demo}"}
  summary: {type: console, inputs: [ops, totals]}
