msgfmt = find_program('msgfmt')
compiled = []
foreach language : ['en', 'de', 'fr', 'es', 'it', 'nl', 'pl']
  compiled += custom_target(
    input: language + '.po',
    output: language + '.mo',
    command: [msgfmt, '--no-hash', '--output-file=@OUTPUT@', '@INPUT@'],
  )
endforeach
catalogs = import('gnome').compile_resources('catalogs', 'catalogs.xml',
  c_name: 'catalogs',
  dependencies: compiled,
  source_dir: meson.current_build_dir(),
)
