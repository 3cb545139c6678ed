# Turns a capture into the vendor's tables, as `npupipe export` does:
#   CAPTURE=path/to/PROF_000001 OUT=tables npupipe run configs/export.yaml
sources:
  host:   {type: task_track, path: "${CAPTURE}"}  # launches, API calls, operator details, names
  device: {type: soc_log, path: "${CAPTURE}"}     # task begins and ends, counters, markers
transforms:
  tasks:  {type: correlate, inputs: [host, device]}
  timed:  {type: clock, inputs: [tasks]}
  ops:    {type: pmu_decode, inputs: [timed]}
  totals: {type: summarize, inputs: [ops]}
sinks:
  tables: {type: csv, inputs: [ops, totals], dir: "${OUT:-out}"}
