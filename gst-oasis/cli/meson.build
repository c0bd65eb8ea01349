oasis_cli = executable('oasis',
  'describe.c',
  'download.c',
  'fetch.c',
  'flags.c',
  'info.c',
  'main.c',
  'output.c',
  'watch.c',
  dependencies: [elements_dep, dependency('libcurl', version: '>= 7.85')],
  install: true, # which also puts it on the PATH of `meson devenv`
)
