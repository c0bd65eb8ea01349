#include "progress.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.2

static GMutex lock;
static struct Progress {
    const char *unit; /* NULL when there is nothing to show */
    guint64 done, failed, total;
    gint64 began;
    gboolean has_line, is_shown;
    double shown_at;
} progress;

/* What reads a pipe may print on this terminal at any moment, across our line. */
static gboolean can_keep_a_line(void)
{
    struct stat output;
    return g_strcmp0(g_getenv("TERM"), "dumb") != 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           !S_ISFIFO(output.st_mode);
}

void progress_begin(const char *unit, guint total)
{
    if (isatty(STDERR_FILENO) && total != 1)
        progress = (struct Progress){.unit = unit,
                                     .total = total,
                                     .began = g_get_monotonic_time(),
                                     .has_line = can_keep_a_line()};
}

static double elapsed(void)
{
    return (double)(g_get_monotonic_time() - progress.began) / G_USEC_PER_SEC;
}

static void append_duration(GString *text, double seconds)
{
    guint whole = (guint)seconds;
    if (whole < 60)
        g_string_append_printf(text, "%.1f s", seconds);
    else if (whole < 3600)
        g_string_append_printf(text, "%u min %u s", whole / 60, whole % 60);
    else
        g_string_append_printf(text, "%u h %u min", whole / 3600, whole / 60 % 60);
}

static GString *tally(void)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GUINT64_FORMAT, progress.done);
    if (progress.done < progress.total)
        g_string_append_printf(text, " of %" G_GUINT64_FORMAT, progress.total);
    g_string_append_printf(text, " %s%s in ", progress.unit,
                           MAX(progress.done, progress.total) == 1 ? "" : "s");
    append_duration(text, elapsed());
    g_string_append_printf(text, ", %.1f a second", progress.done / elapsed());
    if (progress.failed)
        g_string_append_printf(text, ", %" G_GUINT64_FORMAT " failed", progress.failed);
    return text;
}

void progress_count(gboolean succeeded)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    progress.done++;
    progress.failed += !succeeded;
    if (!progress.has_line || (progress.is_shown && elapsed() < progress.shown_at + REDRAW_SECONDS))
        return;

    g_autoptr(GString) text = tally();
    if (progress.done < progress.total) {
        g_string_append(text, "; ");
        append_duration(text, elapsed() * (progress.total - progress.done) / progress.done);
        g_string_append(text, " left");
    }
    /* Wrapping is off meanwhile, since only one row can be taken back. */
    fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", text->str);
    progress.is_shown = TRUE;
    progress.shown_at = elapsed();
}

void progress_hide(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (progress.is_shown)
        fputs("\r\033[K", stderr);
    progress.is_shown = FALSE;
}

void progress_end(void)
{
    progress_hide();
    if (progress.unit && progress.done) {
        g_autoptr(GString) text = tally();
        fprintf(stderr, "oasis: %s\n", text->str);
    }
}
