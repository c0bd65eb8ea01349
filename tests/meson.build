# LeakSanitizer needs these to see GLib's small blocks, and the callers of g_malloc().
leak_env = {
  'G_SLICE': 'always-malloc',
  'LSAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8:suppressions="@0@"'.format(
    meson.current_source_dir() / 'leaks.supp'),
}

subdir('engine')
if get_option('gstreamer')
  subdir('gst-oasis')
  executable('describe-example', '../pipelines/describe.c', dependencies: elements_dep)
  executable('time-photo', 'bench/time-photo.c', dependencies: elements_dep)
endif
subdir('cross')
subdir('bench')
if cc.get_id() == 'clang'
  subdir('fuzz')
endif
