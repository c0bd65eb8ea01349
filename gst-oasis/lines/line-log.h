/* A file of lines that is only ever appended to. The path "-" is standard output. */
#pragma once

#include <glib.h>

typedef struct {
    int fd;
    gboolean is_open;
} GstOasisLineLog; /* all zero when closed */

/* Makes sure that the open file is the one now at `path`, which log rotation changes. */
gboolean gst_oasis_line_log_follow(GstOasisLineLog *log, const char *path, GError **error);

/* Follows `path`, and appends the line and a newline in one write, so that several writers can
 * share a file. Errors are G_FILE_ERROR. */
gboolean gst_oasis_line_log_append(GstOasisLineLog *log, const char *path, const char *line,
                                   GError **error);

void gst_oasis_line_log_close(GstOasisLineLog *log);
