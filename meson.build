project('oasis', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'optimization=3', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DOASIS_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-unused-parameter', # callbacks have fixed signatures
  '-Wno-missing-field-initializers',
  '-Wshadow',
  '-Wvla',
  language: 'c',
)

subdir('weights')
subdir('engine')
subdir('gst-oasis')
subdir('weights/training')
subdir('tests')
