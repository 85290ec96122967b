executable('library', 'library.c', dependencies: [gpusim_dep, libm])
