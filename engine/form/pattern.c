#include "form/pattern.h"

/* Steps of backtracking. An ordinary pattern takes a few dozen on a line. */
#define BOUND "(*LIMIT_MATCH=5000)"

GRegex *pattern_compile(const char *pattern, GError **error)
{
    if (g_str_has_prefix(pattern, "(*") || strstr(pattern, "\\C") || strstr(pattern, "\\K")) {
        g_set_error_literal(error, G_REGEX_ERROR, G_REGEX_ERROR_COMPILE,
                            "JSON Schema has no (*, \\C or \\K");
        return NULL;
    }
    /* First as it was written, so that an error quotes that. */
    g_autoptr(GRegex) plain = g_regex_new(pattern, 0, 0, error);
    g_autofree char *bounded = g_strconcat(BOUND, pattern, NULL);
    return plain ? g_regex_new(bounded, 0, 0, error) : NULL;
}

char *pattern_find(const GRegex *pattern, const char *text, gboolean *gave_up)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    int start, end;
    if (!g_regex_match_full(pattern, text, -1, 0, G_REGEX_MATCH_NOTEMPTY, &match, &error) ||
        !g_match_info_fetch_pos(match, 0, &start, &end)) {
        *gave_up |= error != NULL;
        return NULL;
    }
    while (start > 0 && text[start] != ' ' && text[start - 1] != ' ')
        start--;
    while (text[end] && text[end] != ' ' && text[end - 1] != ' ')
        end++;
    return g_strstrip(g_strndup(text + start, end - start));
}
