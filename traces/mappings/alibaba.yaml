# The pod lists of Alibaba's 2023 GPU trace (Weng et al., USENIX ATC 2023).
version: 1
note: >
  CPUs are rounded up to whole ones, and GPU models are node features. A task that asks for part of a GPU
  holds all of it unless GPUs are shared.
fields:
  job_id: name
  submit: creation_time
  start: scheduled_time
  end: deletion_time
  cpus: {column: cpu_milli, unit: milli}
  mem: {column: memory_mib, unit: MiB}
  gpus: num_gpu
  gpu_fraction: {column: gpu_milli, unit: milli}
  features: gpu_spec
