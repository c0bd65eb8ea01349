executable('describe-pixels', 'describe-pixels.c', dependencies: oasis_dep)

if meson.is_cross_build()
  # Needs a tenth of the engine, which keeps the default tests short.
  executable('test-kernels-alone', '../engine/test-kernels.c',
    objects: engine_lib.extract_objects(
      'kernels/kernels.c',
      'kernels/ref/floats.c',
      'kernels/ref/gemm.c',
      'kernels/ref/pixels.c',
      'kernels/ref/tokens.c',
      'ops/convolution.c',
      'ops/winograd.c',
      'runtime/arena.c',
      'runtime/cpu.c',
      'runtime/error.c',
      'runtime/team.c',
    ),
    link_with: variant_libs,
    dependencies: engine_deps,
    include_directories: engine_includes,
  )
endif

if host_machine.cpu_family() == 'x86_64'
  test('x86-paths', executable('test-x86-paths', 'test-x86-paths.c', dependencies: engine_dep),
    env: leak_env,
    protocol: 'tap',
  )
endif
