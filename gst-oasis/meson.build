gst_floor = '>= 1.22'
elements_deps = [
  oasis_dep,
  dependency('gstreamer-app-1.0', version: gst_floor),
  dependency('gstreamer-base-1.0', version: gst_floor),
  dependency('gstreamer-video-1.0', version: gst_floor),
  dependency('gdk-pixbuf-2.0'),
  dependency('gexiv2'),
  dependency('json-glib-1.0'),
  dependency('pangocairo'),
  cc.find_library('m'),
]

optional_sources = []
optional_flags = []
mosquitto = dependency('libmosquitto', version: '>= 2.0', required: false)
if mosquitto.found()
  elements_deps += mosquitto
  optional_sources += ['lines/mqtt-session.c', 'lines/mqtt-target.c', 'lines/mqtt.c']
  optional_flags += '-DHAVE_MQTT'
endif
analytics = dependency('gstreamer-analytics-1.0', version: '>= 1.24', required: false)
if analytics.found()
  elements_deps += analytics
  optional_flags += '-DHAVE_ANALYTICS'
endif
summary({'MQTT': mosquitto.found(), 'GstAnalytics': analytics.found()}, bool_yn: true)

# Static, so that the command line and the tests have the elements without a search for the plugin.
elements_lib = static_library('oasis-elements',
  'common/files.c',
  'common/messages.c',
  'common/retry.c',
  'common/secrets.c',
  'drawing/marks.c',
  'drawing/painter.c',
  'drawing/placement.c',
  'elements.c',
  'gstoasisbase.c',
  'gstoasiscamerasrc.c',
  'gstoasisdescribe.c',
  'gstoasisform.c',
  'gstoasisoverlay.c',
  'gstoasisphotosrc.c',
  'lines/frame-line.c',
  'lines/frame-time.c',
  'lines/line-log.c',
  'lines/outlets.c',
  'lines/watchdog.c',
  'metadata/analytics.c',
  'metadata/meta.c',
  'metadata/result-meta.c',
  'pictures/camera-link.c',
  'pictures/photo.c',
  'pictures/picture.c',
  'settings.c',
  'shared-context.c',
  'stats.c',
  optional_sources,
  c_args: optional_flags,
  dependencies: elements_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
elements_dep = declare_dependency(
  link_with: elements_lib,
  dependencies: elements_deps,
  include_directories: '.',
)

gst_plugin = shared_module('gstoasis', 'plugin.c',
  dependencies: elements_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: library_rpath,
)

devenv = environment()
devenv.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
meson.add_devenv(devenv)

subdir('cli')
