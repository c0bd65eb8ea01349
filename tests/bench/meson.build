wrapped = []
foreach op : ['convolve', 'linear', 'winograd_convolve', 'max_pool', 'attend', 'layer_norm', 'tokens_to_bytes']
  wrapped += '-Wl,--wrap=' + op
endforeach
executable('profile', 'profile.c', dependencies: engine_dep, link_args: wrapped)
shared_module('retell', 'retell.c', dependencies: engine_dep)
