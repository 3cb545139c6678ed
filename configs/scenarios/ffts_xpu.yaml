# Tasks that are not one begin and one end in a device's log. On 910B each layer has an FFTS+ task with three
# sub-tasks. On every chip each layer has an XPU task, which the host runs and reports; see xpu_truth.csv.
tasks: 10000
devices: 2
ffts_plus: true
xpu: true
