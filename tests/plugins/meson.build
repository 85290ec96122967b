# Plug-ins that gpusim must refuse or stop, all from one file.
plugins = []
foreach flaw : ['version', 'size', 'nameless', 'unlinked', 'lazy']
  plugins += shared_module(flaw, 'flawed.c',
    c_args: '-DFLAW_' + flaw.to_upper(),
    dependencies: gpusim_dep,
    name_prefix: '',
  )
endforeach
