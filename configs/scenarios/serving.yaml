# A server of a language model. Prefills launch each kernel; decodes change their batch size, and replay a graph.
# Nothing marks a step. The seed chooses the model: dense or with experts, and with fused or plain norms.
layers: 12
serving:
  steps: 60
