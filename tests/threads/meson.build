# A program of its own, since a race detector would also report on Criterion's threads.
threads_test = executable('gpusim-threads', 'eight.c',
  c_args: '-DEXAMPLES="@0@"'.format(meson.project_source_root() / 'traces/examples'),
  dependencies: [gpusim_dep, dependency('threads')],
  build_rpath: meson.project_build_root() / 'libsim',
)

test('threads', threads_test, timeout: 600)
