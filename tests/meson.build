test_sources = files(
  'analysis/summary.c',
  'engine/partitions.c',
  'engine/placement.c',
  'engine/recordings.c',
  'engine/replay-rules.c',
  'engine/timetable.c',
  'fidelity/recording.c',
  'fidelity/slurm.c',
  'policies/backfill.c',
  'policies/options.c',
  'policies/oversubscribe.c',
  'policies/own.c',
  'policies/priority.c',
  'policies/real-week.c',
  'policies/recorded.c',
  'policies/reference-starts.c',
  'support/files.c',
  'support/load.c',
  'support/program.c',
  'support/replay.c',
  'tools/examples.c',
  'tools/explain.c',
  'tools/formats.c',
  'tools/names.c',
  'tools/output.c',
  'tools/shell.c',
  'tools/terminal.c',
  'tools/usage.c',
  'tools/validate.c',
  'traces/plain.c',
)

tests = executable('gpusim-tests', test_sources,
  c_args: [
    '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    '-DGPUSIM_PROGRAM="@0@"'.format(gpusim.full_path()),
  ],
  include_directories: private_include,
  link_with: libsim_internal,
  dependencies: [criterion, jansson, libsim_dependencies, cc.find_library('util', required: false)],
)

test('gpusim', tests, depends: gpusim, timeout: 1800)

subdir('checker')
