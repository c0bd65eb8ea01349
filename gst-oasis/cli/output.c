#include "output.h"

#include "line-log.h"

#include <oasis/oasis.h>
#include <stdio.h>

gboolean print_line(const char *line, GError **error)
{
    return gst_oasis_line_log_append(&(GstOasisLineLog){0}, "-", line, error);
}

char *without_secrets(const char *text)
{
    /* Cameras take passwords in a URI's user part, path and query, and people type them with a bare
     * @ or /. pipelines/describe.sh has the same rules. */
    static const char *const rules[] = {
        "(?<!file)(://)\\S*[/?=]\\S*@\\S*",          /* no telling which part is the host */
        "(?<!file)(://)(?:\\S*@)?([^\\s/?#=]*)\\S*", /* all but the host */
        "(:)[^\\s/]+(@)",                            /* a URI that lacks its slashes */
    };
    char *safe = g_utf8_make_valid(text, -1);
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autoptr(GRegex) rule = g_regex_new(rules[i], 0, 0, NULL);
        g_autofree char *before = safe;
        safe = g_regex_replace(rule, before, -1, 0, "\\1\\2", 0, NULL);
    }
    return safe;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = without_secrets(message);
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

/* GStreamer's messages are vague. The cause is the last line of their debug text. */
char *explain_bus_error(GstMessage *message)
{
    g_autoptr(GError) vague = NULL;
    g_autofree char *debug = NULL;
    gst_message_parse_error(message, &vague, &debug);

    const char *cause = debug ? strrchr(g_strchomp(debug), '\n') : NULL;
    const char *text = g_error_matches(vague, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN)
                           ? "no video here that the installed GStreamer plugins can read"
                           : vague->message;
    return g_strconcat(text, cause, NULL);
}
