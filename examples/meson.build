# Built here so that they are checked and tested. Each file says how to build it on its own.
examples = [
  executable('replay', 'replay.c', dependencies: gpusim_dep, build_rpath: meson.project_build_root() / 'libsim'),
  shared_module('sjbf', 'sjbf.c', dependencies: gpusim_dep, name_prefix: ''),
]
