samples = import('keyval').load(meson.project_source_root() / 'pipelines/samples.conf')

support_deps = [elements_dep, dependency('gstreamer-check-1.0')]
sample_args = [
  '-DSAMPLE_PERSON="@0@"'.format(samples['SAMPLE_PERSON']),
  '-DSAMPLE_CAT="@0@"'.format(samples['SAMPLE_CAT']),
]
support = static_library('gst-test-support', 'support.c',
  c_args: sample_args,
  dependencies: support_deps,
  build_by_default: false,
)

locks = static_library('glib-locks', 'glib-locks.c',
  dependencies: support_deps,
  build_by_default: false,
)

foreach name : [
  'form', 'frame-lines', 'geometry', 'lifecycle', 'metadata', 'overlay', 'painter',
  'pixel-formats', 'properties', 'threads', 'video',
]
  test(name,
    executable('test-' + name, name + '.c',
      c_args: sample_args,
      link_with: support,
      link_whole: get_option('b_sanitize') == 'thread' ? locks : [],
      dependencies: support_deps,
    ),
    suite: 'gst-oasis',
    env: leak_env,
    protocol: 'tap',
    timeout: 300,
  )
endforeach

executable('test-analytics', 'analytics.c', link_with: support, dependencies: support_deps,
  build_by_default: false,
)
