#include "interrupt.h"

#include <glib-unix.h>
#include <signal.h>

static GCancellable *interrupted;
static int first_signal;

static void die_of(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static gboolean on_signal(gpointer number)
{
    static gint64 first_time;
    if (!first_time) {
        first_time = g_get_monotonic_time();
        first_signal = GPOINTER_TO_INT(number);
        g_cancellable_cancel(interrupted);
    }
    /* Not at once: `timeout` sends every signal twice, which would cut off the video of --draw. */
    if (g_get_monotonic_time() - first_time > G_USEC_PER_SEC)
        die_of(GPOINTER_TO_INT(number));
    return G_SOURCE_CONTINUE;
}

static gpointer listen_for_signals(gpointer loop)
{
    g_main_loop_run(loop);
    return NULL;
}

GCancellable *catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    interrupted = g_cancellable_new();
    g_autoptr(GMainContext) context = g_main_context_new();
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autoptr(GSource) source = g_unix_signal_source_new(numbers[i]);
        g_source_set_callback(source, on_signal, GINT_TO_POINTER(numbers[i]), NULL);
        g_source_attach(source, context);
    }
    g_thread_unref(g_thread_new("signals", listen_for_signals, g_main_loop_new(context, FALSE)));
    return interrupted;
}

void die_if_interrupted(void)
{
    if (g_cancellable_is_cancelled(interrupted))
        die_of(first_signal);
}
