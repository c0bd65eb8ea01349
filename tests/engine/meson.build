foreach name : ['runtime', 'kernels', 'ops', 'store', 'context', 'text', 'sections']
  test('engine-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: engine_dep),
    args: ['--seed=R02S0000000100000002000000030000000a'],
    env: leak_env,
    protocol: 'tap',
    timeout: 300,
  )
endforeach

foreach name : ['mask-cases', 'text-stages']
  executable(name, name + '.c', dependencies: engine_dep)
endforeach
