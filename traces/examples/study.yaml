# A study for jobs.csv and cluster.yaml, beside this file.
version: 1
scenarios:
  - name: fair-share
    set:
      - PriorityType=priority/multifactor
      - PriorityWeightFairshare=10000
      - PriorityWeightAge=1000

  - name: cap
    set: QOS=normal MaxTRESPerUser=gres/gpu=$gpus
    grid:
      gpus: [16, 20, 24]

  - name: buy
    policy: $policy
    set: AddNodes=$nodes Like=a01
    grid:
      nodes: {from: 1, to: 4}
      policy: [backfill, conservative]
