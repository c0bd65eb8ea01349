/* Results go to stdout, and everything else to stderr. */
#pragma once

#include <gst/gst.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* Writes a line to stdout at once. */
gboolean print_line(const char *line, GError **error);

/* Writes "oasis: MESSAGE" to stderr, with every URI's secrets taken out. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says what went wrong, and returns the exit status for it. A reader that has closed the pipe has
 * had enough, which is no failure. */
int fail(const GError *error);
