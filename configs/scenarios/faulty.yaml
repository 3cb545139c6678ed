# A run whose records are damaged on the way. truth.csv still lists every task that ran,
# so the difference between it and an export is what the faults cost.
tasks: 20000
threads: 2
first_task_id: 65000  # the ids wrap early, so there are flips to lose
faults:
  channels: [api, task_track, details, soc_log, ts_track, pmu]
  drop: 0.002  # chances for each record
  duplicate: 0.001
  late: 0.002
  corrupt: 0.001
  lost_flips: 0.3
  split_reads: true
