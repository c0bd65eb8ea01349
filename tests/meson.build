subdir('engine')
subdir('gst-oasis')
subdir('bench')
