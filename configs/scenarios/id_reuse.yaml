# The two ways in which a stream id and a task id come to name a second task. The first streams wrap after
# a few hundred tasks; later, threads destroy their streams and get the same ids back, counting from 0.
tasks: 20000
threads: 2
layers: 16
first_task_id: 65400
stream_reuse: 0.5
expanded_ids: false  # the other id encoding of 910B
