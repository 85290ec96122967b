policy_sources = files(
  'backfill.c',
  'builtin.c',
  'maui.c',
  'oversubscribe.c',
  'priority.c',
  'recorded.c',
  'slurm/backfill.c',
  'slurm/main.c',
  'slurm/parameters.c',
  'slurm/timers.c',
)

# Built apart from the rest, so that they can see only the public headers.
policies = static_library('policies', policy_sources,
  include_directories: public_include,
  dependencies: [glib, libm],
  gnu_symbol_visibility: 'hidden',
)
