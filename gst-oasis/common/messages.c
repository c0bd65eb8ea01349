#include "common/messages.h"

#include "common/secrets.h"

#include <oasis/oasis.h>

GST_DEBUG_CATEGORY(gst_oasis_debug);

void gst_oasis_post_error(GstElement *element, const GError *error)
{
    GQuark domain = GST_RESOURCE_ERROR;
    int code = GST_RESOURCE_ERROR_FAILED;

    if (g_error_matches(error, OASIS_ERROR, OASIS_ERROR_OPTIONS) ||
        g_error_matches(error, OASIS_ERROR, OASIS_ERROR_FORM)) {
        domain = GST_LIBRARY_ERROR;
        code = GST_LIBRARY_ERROR_SETTINGS;
    } else if (g_error_matches(error, OASIS_ERROR, OASIS_ERROR_IMAGE)) {
        domain = GST_STREAM_ERROR;
        code = GST_STREAM_ERROR_FORMAT;
    } else if (g_error_matches(error, OASIS_ERROR, OASIS_ERROR_MODEL_MISSING)) {
        code = GST_RESOURCE_ERROR_NOT_FOUND;
    } else if (g_error_matches(error, OASIS_ERROR, OASIS_ERROR_MODEL)) {
        code = GST_RESOURCE_ERROR_READ;
    } else if (g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOSPC)) {
        code = GST_RESOURCE_ERROR_NO_SPACE_LEFT;
    } else if (error->domain == G_FILE_ERROR) {
        code = GST_RESOURCE_ERROR_WRITE;
    }
    gst_element_message_full(element, GST_MESSAGE_ERROR, domain, code,
                             g_utf8_make_valid(error->message, -1), NULL, __FILE__, G_STRFUNC,
                             __LINE__);
}

/* GStreamer's messages are vague. The cause is the last line of their debug text. */
char *gst_oasis_explain_error(GstMessage *message)
{
    g_autoptr(GError) vague = NULL;
    g_autofree char *debug = NULL;
    gst_message_parse_error(message, &vague, &debug);

    const char *cause = debug ? strrchr(g_strchomp(debug), '\n') : NULL;
    const char *text = g_error_matches(vague, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN)
                           ? "no video here that the installed GStreamer plugins can read"
                           : vague->message;
    return g_strjoin(" ", text, cause ? cause + 1 : NULL, NULL);
}

void gst_oasis_report(GstElement *element, GstMessageType type, GstResourceError code,
                      const char *subject, const char *text)
{
    g_autofree char *safe_subject = gst_oasis_without_secrets(subject);
    g_autofree char *safe_text = gst_oasis_without_secrets(text);
    char *message = g_strconcat(safe_subject, ": ", safe_text, NULL);
    GstDebugLevel level = type == GST_MESSAGE_INFO ? GST_LEVEL_INFO : GST_LEVEL_WARNING;
    GST_CAT_LEVEL_LOG(GST_CAT_DEFAULT, level, element, "%s", message);
    gst_element_message_full(element, type, GST_RESOURCE_ERROR, code, message, NULL, __FILE__,
                             G_STRFUNC, __LINE__);
}
