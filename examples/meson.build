# Built here so that they are checked and tested. Each file says how to build it on its own.
examples = []
foreach name : ['best-gpu', 'las', 'sjbf', 'whole-nodes']
  examples += shared_module(name, name + '.c', dependencies: gpusim_dep, name_prefix: '')
endforeach
foreach name : ['replay', 'stepping']
  examples += executable(name, name + '.c',
    dependencies: gpusim_dep,
    build_rpath: meson.project_build_root() / 'libsim',
  )
endforeach
