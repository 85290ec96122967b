# The Python module. It has no compiled part, so it serves any Python from 3.9 on that has cffi and NumPy.
# With the build's libsim/python on PYTHONPATH, it can be used without being installed.
prefix = get_option('prefix')

# Where this Python looks under the prefix, or else where it would look if that were an environment.
python_folder = run_command(python, '-c', '''
import site, sys
usual = "%s/lib/python%d.%d/site-packages" % (sys.argv[1].rstrip("/"), *sys.version_info[:2])
print(next((each for each in site.getsitepackages() if each.startswith(sys.argv[1] + "/lib")), usual))
''', prefix, check: true).stdout().strip()

foreach name : ['__init__.py', '_library.py', 'environment.py', 'inputs.py', 'py.typed', 'schedule.py', 'simulation.py']
  configure_file(input: name, output: name, copy: true, install_dir: python_folder / 'gpusim')
endforeach

python_module = custom_target('python-bindings',
  output: '_headers.py',
  command: [python, files('../make-bindings'),
    python_folder / 'gpusim', prefix / get_option('libdir'), prefix / get_option('datadir') / 'gpusim/examples',
    cc.cmd_array(),
    '-I' + meson.project_source_root() / 'libsim/include',
    '-I' + glib.get_variable(pkgconfig: 'includedir') / 'glib-2.0',
    '-I' + glib.get_variable(pkgconfig: 'libdir') / 'glib-2.0/include',
  ],
  depends: libgpusim, # which is linked again whenever a header changes
  capture: true,
  install: true,
  install_dir: python_folder / 'gpusim',
)
