# Records a program's own scopes beside a simulated NPU, on one timeline, for at most half a second.
# Load it with Config::from_file in a program that uses <npupipe/scopes.hpp>, as docs/scopes.md shows.
# `npupipe run configs/scopes.yaml` works too, but that program has no scopes of its own.
sources:
  scopes:  {type: host_scopes, timeline: device_sim, duration: 500ms}  # without a duration, until it is stopped
  npu:     {type: device_sim, tasks: 10000, paced: true}               # in step with real time
transforms:
  tasks:   {type: correlate, inputs: [npu], order: end}
  timed:   {type: clock, inputs: [tasks]}
  totals:  {type: summarize, inputs: [timed, scopes]}                  # adds scope_summary
sinks:
  records: {type: jsonl, inputs: [timed, scopes], dir: "${OUT:-out/scopes}"}
  tables:  {type: csv, inputs: [timed, scopes, totals], dir: "${OUT:-out/scopes}"}
  dump:    {type: ge_profiling, inputs: [scopes], dir: "${OUT:-out/scopes}"}
  summary: {type: console, inputs: [timed, scopes, totals]}
