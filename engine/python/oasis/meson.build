python = import('python').find_installation(pure: false)
package_dir = python.get_install_dir(subdir: 'oasis')

# Not extension_module(), which in Debian 12's meson cannot ask for the stable ABI.
shared_module('_engine', '_engine.c',
  name_prefix: '',
  name_suffix: 'abi3.so',
  dependencies: [engine_dep, python.dependency()],
  link_args: '-Wl,--exclude-libs,ALL', # the plugin may bring its own liboasis into the process
  install: true,
  install_dir: package_dir,
  install_tag: 'python-runtime',
)

# The copies make the package whole in the build folder too.
foreach name : [
  '__init__.py', '__main__.py', '_engine.pyi', '_fetch.py', '_model.py', '_pixels.py', 'errors.py',
  'py.typed', 'results.py',
]
  python.install_sources(name, subdir: 'oasis')
  import('fs').copyfile(name, name)
endforeach
meson.add_devenv({'PYTHONPATH': meson.current_build_dir() / '..'}, method: 'prepend')
