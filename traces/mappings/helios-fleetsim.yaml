# The Helios traces (Hu et al., SC 2021) as the fleetsim simulator rewrites them.
version: 1
note: Each tenant is an account. The time limits are copies of the run times, and are not read.
fields:
  submit: {column: submit_time, unit: us}
  runtime: duration_s
  nodes: num_nodes
  gpus: num_chips
  gpu_type: chip_type
  account: tenant
  state: final_status
  ignore: walltime_limit_s
