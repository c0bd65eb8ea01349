subdir('engine')
subdir('text')
subdir('bench')
if import('fs').exists('gst-oasis/meson.build')
  subdir('gst-oasis')
endif
