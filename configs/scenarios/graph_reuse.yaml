# Each step builds, replays and destroys a graph. The next graph gets the same model id and stream ids for other
# kernels, so a reader that remembers the old graph misnames them.
tasks: 20000
layers: 1
graphs:
  kinds: [captured, engine]  # in turn
  kernels: 24
  replays: 4
