project('oasis', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  # c2x is C23, as Debian 12's meson spells it.
  default_options: ['c_std=c2x', 'optimization=3', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
if cc.version().version_compare(cc.get_id() == 'clang' ? '< 22' : '< 16')
  error('Oasis needs GCC 16 or Clang 22, or later. Name one in CC.')
endif
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DOASIS_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-unused-parameter', # callbacks have fixed signatures
  '-Wno-missing-field-initializers',
  '-Wshadow',
  '-Wvla',
  language: 'c',
)

subdir('engine')
subdir('gst-oasis')
subdir('weights/training')
subdir('tests')
