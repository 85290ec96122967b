# A program of its own, which sees only the public headers, so that it cannot share code with the engine.
checker_sources = files(
  'capacity.c',
  'checks.c',
  'ends.c',
  'fit.c',
  'jobs.c',
  'load.c',
  'model.c',
  'naive.c',
  'order.c',
  'outcome.c',
  'reservations.c',
  'shared-heads.c',
  'site.c',
  'stopper.c',
  'test-disguises.c',
  'test-partition-lists.c',
  'test-random.c',
  'test-services.c',
  'test-stops.c',
  'test-tampered.c',
  'text.c',
)

checker = executable('gpusim-checker', checker_sources,
  c_args: '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  dependencies: [criterion, gpusim_dep, libm],
)

test('checker', checker, depends: examples, timeout: 1800)
