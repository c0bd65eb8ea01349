built_in_weights = import('gnome').compile_resources('built-in', 'built-in.xml',
  c_name: 'built_in',
)
