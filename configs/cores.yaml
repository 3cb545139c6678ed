# Inside one kernel: a simulated PyPTO operator, read from its cores' buffers while it runs.
sources:
  cores: {type: core_perf, memory: simulator, sim: {tasks: 3000, rounds: 3}}
transforms:
  totals: {type: summarize, inputs: [cores]}
sinks:
  tables:   {type: csv, inputs: [cores, totals], dir: "${OUT:-out/cores}"}
  timeline: {type: perfetto, inputs: [cores, totals], dir: "${OUT:-out/cores}"}
  report:   {type: html, inputs: [cores, totals], dir: "${OUT:-out/cores}"}
  screen:   {type: console, inputs: [cores, totals]}
