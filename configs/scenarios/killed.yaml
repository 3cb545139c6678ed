# The process is killed midway: the capture has no dictionaries, no end_info, and tasks that never ended.
tasks: 20000
faults:
  kill_after: 8000
