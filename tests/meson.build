# LeakSanitizer needs these to see GLib's small blocks, and the callers of g_malloc().
leak_env = {
  'G_SLICE': 'always-malloc',
  'LSAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8:suppressions="@0@"'.format(
    meson.current_source_dir() / 'leaks.supp'),
}

subdir('engine')
subdir('gst-oasis')
subdir('bench')
