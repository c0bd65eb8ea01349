test('text',
  executable('test-text', 'test-text.c', dependencies: engine_dep),
  args: ['--seed=R02S0000000100000002000000030000000a'],
  protocol: 'tap',
  timeout: 300,
)

executable('text-stages', 'text-stages.c', dependencies: engine_dep)
