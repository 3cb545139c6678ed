# One process drives four devices, with two threads on each. Stream and task ids repeat from device to device
# (on 950 only the stream ids do), and each device has its own counter.
tasks: 40000
devices: 4
threads: 2
streams: 3
clock:
  offset: -40us  # as in some real captures, kernels seem to start before their launch
