public_deps = [dependency('gio-2.0', version: '>= 2.68')]
engine_deps = public_deps + [
  dependency('json-glib-1.0'),
  dependency('zlib'),
  # Debian 12's meson does not know these compilers' OpenMP versions.
  declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp'),
  cc.find_library('m'),
]
engine_includes = include_directories('.', 'include')

# The compiler must not fuse or reorder float operations, or the paths would round differently.
engine_args = ['-ffp-contract=off', '-fno-math-errno']

gemm_template = files('kernels/simd/gemm.c')
templates = gemm_template + files(
  'kernels/simd/floats.c',
  'kernels/simd/pixels.c',
  'kernels/simd/tokens.c',
)
# Arm's compilers otherwise start more products than there are registers for.
in_order = cc.get_id() == 'clang' ? ['-mllvm=-enable-misched=false'] : ['-fno-schedule-insns']
variants = {
  'x86_64': {
    'avx2': [templates, ['-mavx2', '-mfma']],
    'avxvnni': [gemm_template, ['-mavx2', '-mfma', '-mavxvnni']],
    'avx512': [templates,
      ['-mfma', '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vnni']],
  },
  'aarch64': {
    'neon': [templates, in_order],
    'dotprod': [gemm_template, in_order + ['-march=armv8.2-a+dotprod']],
  },
}
variant_libs = []
foreach name, variant : variants.get(host_machine.cpu_family(), {})
  variant_libs += static_library('kernels-' + name, variant[0],
    # With less than -O3 the tiles leave the registers, and run 20 times slower. As an argument it
    # comes after the -O2 that conda and most packagers have in CFLAGS.
    c_args: engine_args + variant[1] + ['-O3', '-DVARIANT_' + name.to_upper()],
    dependencies: public_deps,
    include_directories: engine_includes,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

subdir('record/languages')

# Each folder uses only those above it.
engine_lib = static_library('engine',
  catalogs,
  'runtime/arena.c',
  'runtime/cpu.c',
  'runtime/error.c',
  'runtime/executor.c',
  'runtime/json-input.c',
  'runtime/team.c',
  'kernels/kernels.c',
  'kernels/ref/floats.c',
  'kernels/ref/gemm.c',
  'kernels/ref/pixels.c',
  'kernels/ref/tokens.c',
  'ops/attention.c',
  'ops/byte-attention.c',
  'ops/convolution.c',
  'ops/picture.c',
  'ops/pool.c',
  'ops/quantizer.c',
  'ops/resize.c',
  'ops/rotated.c',
  'ops/sample.c',
  'ops/tensor.c',
  'ops/tokens.c',
  'store/array.c',
  'store/built-in.c',
  'store/model-file.c',
  'store/model-writer.c',
  'store/safetensors.c',
  'models/loader.c',
  'models/packer.c',
  'models/masks/mask-head.c',
  'models/detector/backbone.c',
  'models/detector/detector.c',
  'models/detector/heads.c',
  'models/detector/transformer-weights.c',
  'models/detector/transformer.c',
  'models/text/alphabet.c',
  'models/text/choice.c',
  'models/text/contrast.c',
  'models/text/ctc.c',
  'models/text/curve.c',
  'models/text/finder.c',
  'models/text/line.c',
  'models/text/network.c',
  'models/text/prior.c',
  'models/text/pyramid.c',
  'models/text/reader.c',
  'models/text/strip.c',
  'models/text/text.c',
  'models/vlm/block.c',
  'models/vlm/decoder.c',
  'models/vlm/recipe.c',
  'models/vlm/scenery.c',
  'models/vlm/tokenizer.c',
  'models/vlm/tower.c',
  'models/vlm/vlm.c',
  'models/vlm/vocabulary.c',
  'record/masks/bitmap.c',
  'record/masks/colour.c',
  'record/masks/field.c',
  'record/masks/lattice.c',
  'record/masks/masks.c',
  'record/masks/outline.c',
  'record/masks/polygon.c',
  'record/masks/shape.c',
  'record/languages/catalog.c',
  'record/languages/translate.c',
  'record/sections/caption.c',
  'record/sections/details.c',
  'record/sections/events.c',
  'record/sections/objects.c',
  'record/sections/reasoning.c',
  'record/sections/regions.c',
  'record/sections/relations.c',
  'record/sections/scene.c',
  'record/sections/text.c',
  'record/describe.c',
  'record/evidence.c',
  'record/interview.c',
  'record/keywords.c',
  'record/options.c',
  'record/record.c',
  'record/spelling.c',
  'record/study.c',
  'record/things.c',
  'form/allowed.c',
  'form/answers.c',
  'form/by-detector.c',
  'form/by-language.c',
  'form/by-plate.c',
  'form/by-reader.c',
  'form/calibration.c',
  'form/explain.c',
  'form/fill.c',
  'form/form.c',
  'form/lexicon.c',
  'form/lines.c',
  'form/magnifier.c',
  'form/pattern.c',
  'form/plan.c',
  'form/plate-spelling.c',
  'form/planner.c',
  'form/query.c',
  'form/target.c',
  'form/view.c',
  'form/wording.c',
  'form/words.c',
  'json/form-input.c',
  'json/form-output.c',
  'json/mask-json.c',
  'json/options-json.c',
  'json/record-json.c',
  'json/writing.c',
  'context.c',
  c_args: engine_args + catalog_args,
  dependencies: engine_deps,
  include_directories: engine_includes,
  link_whole: variant_libs,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# For tests of the internals.
engine_dep = declare_dependency(
  link_with: engine_lib,
  dependencies: engine_deps,
  include_directories: engine_includes,
)

oasis_lib = shared_library('oasis',
  link_whole: engine_lib,
  dependencies: engine_deps,
  version: meson.project_version(),
  install: true,
)
oasis_dep = declare_dependency(
  link_with: oasis_lib,
  dependencies: public_deps,
  include_directories: 'include',
)
install_headers('include/oasis/oasis.h', subdir: 'oasis')
import('pkgconfig').generate(
  name: 'Oasis',
  filebase: 'oasis',
  description: 'Scene understanding on a CPU',
  libraries: ['-L${libdir}', '-loasis'], # as text, or users would need json-glib's headers too
  requires: public_deps,
)
