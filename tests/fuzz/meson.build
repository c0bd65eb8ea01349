# Only Clang has libFuzzer. tests/run makes the build that these are meant for.
foreach name, link_args : {
  'form': [],
  'model-file': ['-Wl,--wrap=crc32_z'],
  'options': [],
  'safetensors': [],
  'tokenizer': ['-Wl,--wrap=model_writer_add'],
  'zones': [],
}
  executable(name, name + '.c', 'fuzz.c',
    dependencies: engine_dep,
    link_args: link_args + ['-fsanitize=fuzzer'],
    build_by_default: false,
  )
endforeach
