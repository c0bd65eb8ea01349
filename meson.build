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

# Where installed programs look for the library. The loader searches /usr by itself.
library_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

subdir('engine')
if get_option('python')
  subdir('engine/python/oasis')
endif
if get_option('gstreamer')
  subdir('gst-oasis')
endif
if get_option('tests')
  subdir('weights/training')
  subdir('tests')
endif

install_data('docs/record.schema.json', 'docs/form.schema.json')
install_subdir('pipelines/forms', install_dir: get_option('datadir') / 'oasis')

# The weights are built into the library. Their cards give the terms of the data behind them.
doc_dir = get_option('datadir') / 'doc/oasis'
install_data('LICENSE', install_dir: doc_dir)
foreach model : ['forms', 'masks', 'text', 'vlm']
  install_data('weights' / model / 'README.md', install_dir: doc_dir, rename: model + '-weights.md')
endforeach
