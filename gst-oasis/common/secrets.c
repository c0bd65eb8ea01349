#include "common/secrets.h"

#include <oasis/oasis.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *gst_oasis_without_secrets(const char *text)
{
    /* People type passwords with a bare @ or /. pipelines/describe.sh has the same rules. */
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

char *gst_oasis_uri_without_secrets(const char *uri)
{
    g_autofree char *one_word = gst_oasis_escape_uri(uri);
    return gst_oasis_without_secrets(one_word);
}

char *gst_oasis_escape_uri(const char *uri)
{
    return g_uri_escape_string(uri, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "?#[]%", FALSE);
}

char *gst_oasis_read_password(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, &size, &cause)) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
                    "invalid options: cannot read the password: %s", cause->message);
        return NULL;
    }
    if (strlen(text) != size) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
                    "invalid options: the password in %s is not text; save it as UTF-8", path);
        return NULL;
    }
    const char *line = text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? 3 : 0);
    return g_strndup(line, strcspn(line, "\r\n"));
}
