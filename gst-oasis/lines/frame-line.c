#include "lines/frame-line.h"

#include <json-glib/json-glib.h>

void gst_oasis_append_json_string(GString *json, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), valid);
    g_autofree char *quoted = json_to_string(node, FALSE);
    g_string_append(json, quoted);
    g_string_replace(json, "\x1f", "\\u001f", 0); /* json-glib 1.6 misses this one control */
}

static void append_timestamp(GString *json, const char *key, GstClockTime timestamp)
{
    if (GST_CLOCK_TIME_IS_VALID(timestamp))
        g_string_append_printf(json, ",\"%s\":%" G_GUINT64_FORMAT, key, timestamp);
    else
        g_string_append_printf(json, ",\"%s\":null", key);
}

static void append_time(GString *json, GstClockTime time)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(GST_TIME_AS_SECONDS(time));
    g_autofree char *to_the_second = g_date_time_format(date, "%Y-%m-%dT%H:%M:%S");
    g_string_append_printf(json, ",\"time\":\"%s.%03uZ\"", to_the_second,
                           (guint)(GST_TIME_AS_MSECONDS(time) % 1000));
}

char *gst_oasis_frame_line_format(const GstOasisFrameLine *line)
{
    GString *json = g_string_new("{\"source\":");
    gst_oasis_append_json_string(json, line->source);
    g_string_append_printf(json, ",\"run\":\"%08x\"", line->run);
    append_timestamp(json, "pts", line->pts);
    append_timestamp(json, "analysed_pts", line->analysed_pts);
    if (GST_CLOCK_TIME_IS_VALID(line->time))
        append_time(json, line->time);
    g_string_append_printf(json, ",\"width\":%d,\"height\":%d,", line->width, line->height);
    if (line->result_key)
        g_string_append_printf(json, "\"%s\":%s}", line->result_key, line->result_json);
    else /* the result's own member, and its closing brace */
        g_string_append(json, line->result_json + 1);
    return g_string_free(json, FALSE);
}
