/* The JSON line that reports one frame. */
#pragma once

#include <gst/gst.h>

/* The longest that an element goes without a line. */
#define GST_OASIS_HEARTBEAT_SECONDS 60

typedef struct {
    const char *source;
    guint32 run;
    GstClockTime pts, analysed_pts;
    GstClockTime time; /* since 1970; none unless the source is live */
    int width, height;
    const char *result_key;
    const char *result_json;
} GstOasisFrameLine;

/* Without a newline. */
char *gst_oasis_frame_line_format(const GstOasisFrameLine *line);

/* Appends `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void gst_oasis_append_json_string(GString *json, const char *text);
