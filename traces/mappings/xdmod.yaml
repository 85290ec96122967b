# The jobs that Open XDMoD's Data Export writes as CSV. Its other headings need no mapping.
version: 1
fields:
  job_id: Local Job Id
  cluster: Resource
  runtime: Wall Time
  AllocCPUS: Cores
