command_sources = files(
  'generate.c',
  'inputs.c',
  'inspect.c',
  'main.c',
  'options.c',
  'output.c',
  'policies.c',
  'report/csv.c',
  'report/describe.c',
  'report/jobs.c',
  'report/json.c',
  'report/page.c',
  'report/result.c',
  'report/summary.c',
  'run.c',
  'terminal.c',
)

gpusim = executable('gpusim', command_sources,
  dependencies: [gpusim_dep, jansson, libm],
  # $ORIGIN needs /proc, which a chroot may lack.
  build_rpath: meson.project_build_root() / 'libsim',
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
  install: true,
)
