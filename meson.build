project('gpusim', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.58',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2', 'b_lto=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  # RHEL 8 has GLib 2.56.
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56',
  # The same input must give the same bytes on processors that fuse multiplication and addition.
  cc.get_supported_arguments('-ffp-contract=off', '-fno-semantic-interposition'),
  language: 'c',
)
if cc.get_id() == 'gcc' and cc.version().version_compare('< 11')
  # Older ones give this warning for designated initializers too, if those are nested.
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif

glib = dependency('glib-2.0', version: '>= 2.56')
gmodule = dependency('gmodule-no-export-2.0', version: '>= 2.56')
gsl = dependency('gsl', version: '>= 2.5')
yaml = dependency('yaml-0.1')
archive = dependency('libarchive')
zlib = dependency('zlib')
jansson = dependency('jansson', version: '>= 2.10')
libm = cc.find_library('m', required: false)
criterion = dependency('criterion', required: get_option('tests'))

public_include = include_directories('libsim/include')
private_include = include_directories('libsim/include', 'libsim', '.')

subdir('policies')
subdir('traces')
subdir('libsim')
python = find_program('python3', required: get_option('python'))
if python.found()
  subdir('libsim/python/gpusim')
endif
subdir('tools/gpusim')
subdir('examples')
subdir('tools/bench')
subdir('tools/package')
if criterion.found() and not meson.is_subproject()
  subdir('tests')
endif
