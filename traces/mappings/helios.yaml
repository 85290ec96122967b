# cluster_log.csv of SenseTime's Helios traces (Hu et al., SC 2021).
version: 1
note: Each virtual cluster is an account.
fields:
  submit: submit_time
  runtime: duration
  nodes: node_num
  cpus: cpu_num
  gpus: gpu_num
  account: vc
  ignore: queue # the time waited
