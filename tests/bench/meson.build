wrapped = []
foreach op : ['convolve', 'linear', 'winograd_convolve', 'max_pool', 'attend', 'layer_norm', 'tokens_to_bytes']
  wrapped += '-Wl,--wrap=' + op
endforeach
executable('profile', 'profile.c', dependencies: engine_dep, link_args: wrapped)
shared_module('retell', 'retell.c', dependencies: engine_dep)
shared_module('floor', 'floor.c',
  dependencies: engine_deps,
  include_directories: engine_includes,
  link_whole: engine_lib,
  link_args: '-Wl,--wrap=kernels_init',
)
