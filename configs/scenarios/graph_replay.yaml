# A graph is launched once and runs many times: the device logs the same ids at every replay, with no new launch record.
# After two eager layers, one thread captures a graph and the other loads a graph-engine model.
tasks: 20000
threads: 2
layers: 2
graphs:
  kinds: [captured, engine]
  kernels: 48
  replays: 1000  # more than `tasks` allows, so both graphs last to the end
queue_depth: 64  # so short that the captured graph goes on in a second stream
