# A device that is left idle for a millisecond after each layer, for each reason in turn, with its clock 300 us behind.
tasks: 2000
gaps: {causes: [host_in_call, host_outside_calls, queued, copy, event, communication]}
clock: {offset: -300us}
