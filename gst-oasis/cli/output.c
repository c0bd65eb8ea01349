#include "output.h"

#include "common/secrets.h"
#include "lines/line-log.h"
#include "progress.h"

#include <oasis/oasis.h>
#include <stdio.h>
#include <unistd.h>

gboolean print_line(const char *line, GError **error)
{
    if (isatty(STDOUT_FILENO))
        progress_hide();
    return gst_oasis_line_log_append(&(GstOasisLineLog){0}, "-", line, error);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = gst_oasis_without_secrets(message);
    progress_hide();
    fprintf(stderr, "oasis: %s\n", safe);
}

int fail(const GError *error)
{
    if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_PIPE))
        return EXIT_SUCCESS;
    say("%s", error->message);
    gboolean is_usage = error->domain == G_OPTION_ERROR ||
                        g_error_matches(error, OASIS_ERROR, OASIS_ERROR_OPTIONS) ||
                        g_error_matches(error, OASIS_ERROR, OASIS_ERROR_FORM);
    return is_usage ? EXIT_USAGE : EXIT_FAILURE;
}
