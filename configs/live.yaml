# Profiles a running command:  npupipe record configs/live.yaml -- COMMAND
# Meanwhile, metrics are at http://127.0.0.1:9464/metrics.
sources:
  npu: {type: live}
transforms:
  tasks:  {type: correlate, inputs: [npu]}
  timed:  {type: clock, inputs: [tasks]}
  ops:    {type: pmu_decode, inputs: [timed]}
  totals: {type: summarize, inputs: [ops]}
sinks:
  metrics: {type: prometheus, inputs: [ops], listen: "${LISTEN:-127.0.0.1:9464}"}
  tables:  {type: csv, inputs: [ops, totals], dir: "${OUT:-out/live}"}
  screen:  {type: console, inputs: [ops, totals]}
