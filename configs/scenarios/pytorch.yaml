# A PyTorch training job under torch_npu's profiler, with all that it can record.
tasks: 20000
layers: 6
extras: [communication, memory, torch]
torch:
  records: [memory, stacks, gc, ranges, backward]
