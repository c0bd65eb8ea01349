msgfmt = find_program('msgfmt')
catalogs = []
foreach language : ['en', 'de', 'fr', 'es', 'it', 'nl', 'pl']
  catalogs += custom_target(
    input: language + '.po',
    output: language + '.mo',
    command: [msgfmt, '--no-hash', '--output-file=@OUTPUT@', '@INPUT@'],
  )
endforeach
catalog_args = ['--embed-dir=' + meson.current_build_dir()]
