fuzz_tests = files('corpus.c', 'targets.c')

# Only Clang can link this; see ./run.
executable('gpusim-fuzz', 'main.c', 'targets.c',
  c_args: ['-D_GNU_SOURCE', '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root())],
  include_directories: private_include,
  link_with: libsim_internal,
  link_args: '-fsanitize=fuzzer',
  dependencies: libsim_dependencies,
  build_by_default: false,
)
