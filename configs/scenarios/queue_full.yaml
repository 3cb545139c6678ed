# The host launches faster than the device runs, into short rings. Launch calls stretch while they wait for room.
tasks: 20000
layers: 40
queue_depth: 64
runtime_spans: true    # a launch record is stamped when its call starts, and reported when it returns
failed_launches: 0.01  # each leaves a launch record with no execution
aborts: 0.002          # the waiting launch fails, and the thread starts over with new streams
direct_launches: 0.1
