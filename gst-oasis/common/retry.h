/* When to try a lost connection again, and when to say so. */
#pragma once

#include <glib.h>

/* All zero while the connection works. */
typedef struct {
    GTimeSpan pause; /* before the next attempt */
    guint cause;     /* a hash of the last failure's */
} GstOasisRetry;

/* Notes a failure. Returns a warning, for g_free(), or NULL if it would repeat the last. */
char *gst_oasis_retry_after(GstOasisRetry *retry, const char *cause);
