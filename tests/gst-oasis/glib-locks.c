/* GLib builds its locks and reference counts from futexes and atomics, which ThreadSanitizer cannot
 * see in a library that was built without it. These stand in front of them, and tell it. */
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>
#include <stdatomic.h>

#define NEXT(function)                                                                             \
    ({                                                                                             \
        static _Atomic(typeof(function) *) next;                                                   \
        if (!atomic_load_explicit(&next, memory_order_relaxed))                                    \
            atomic_store_explicit(&next, dlsym(RTLD_NEXT, #function), memory_order_relaxed);       \
        atomic_load_explicit(&next, memory_order_relaxed);                                         \
    })

void g_mutex_lock(GMutex *mutex)
{
    NEXT(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    NEXT(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    NEXT(g_cond_wait)(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    gboolean was_signalled = NEXT(g_cond_wait_until)(condition, mutex, end);
    __tsan_acquire(mutex);
    return was_signalled;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    NEXT(g_once_init_leave)(location, result);
}

static thread_local GDestroyNotify callers_clear;

static void acquire_and_clear(gpointer block)
{
    __tsan_acquire(block);
    if (callers_clear)
        callers_clear(block);
}

void g_atomic_rc_box_release_full(gpointer block, GDestroyNotify clear)
{
    __tsan_release(block);
    callers_clear = clear;
    NEXT(g_atomic_rc_box_release_full)(block, acquire_and_clear);
}
