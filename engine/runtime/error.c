#include "runtime/error.h"

GQuark oasis_error_quark(void)
{
    return g_quark_from_static_string("oasis-error-quark");
}

void error_set(GError **error, OasisError code, const char *format, ...)
{
    static const char *const prefixes[] = {
        [OASIS_ERROR_OPTIONS] = "invalid options: ",
        [OASIS_ERROR_IMAGE] = "invalid image: ",
        [OASIS_ERROR_MODEL] = "invalid model: ",
        [OASIS_ERROR_MODEL_MISSING] = "invalid model: ",
        [OASIS_ERROR_RESOURCES] = "",
        [OASIS_ERROR_FORM] = "invalid form: ",
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Messages quote what users typed, and end up in JSON and on the bus. */
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_set_error(error, OASIS_ERROR, (int)code, "%s%s", prefixes[code], valid);
}

gboolean error_no_memory(GError **error, gsize size)
{
    return FAIL(error, RESOURCES, "out of memory: cannot get %zu MB", size >> 20);
}
