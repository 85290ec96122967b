# What is installed beside the command, the libraries and the headers.
datadir = get_option('datadir')

import('pkgconfig').generate(libgpusim,
  description: 'Replays job traces on a modelled GPU cluster under a scheduling policy',
  requires: glib,
  variables: python.found() ? ['pythondir=' + python_folder] : [],
  libraries_private: libsim_dependencies,
  # So that a program finds the library under any prefix, with no LD_LIBRARY_PATH.
  libraries: get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}'],
)

if meson.can_run_host_binaries()
  custom_target('man-page',
    output: 'gpusim.1',
    command: [find_program('man-page'), gpusim],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

install_data('completion.bash', rename: 'gpusim', install_dir: datadir / 'bash-completion/completions')
install_data('../../README.md', '../../CHANGELOG.md', '../../LICENSE', install_dir: datadir / 'doc/gpusim')
install_subdir('../../docs', install_dir: datadir / 'doc/gpusim')
install_subdir('../../traces/examples', install_dir: datadir / 'gpusim')
install_subdir('../../examples', exclude_files: 'meson.build', install_dir: datadir / 'gpusim')
