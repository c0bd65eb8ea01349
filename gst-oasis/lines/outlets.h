/* Where an element's frame lines go, and the properties that say so. Safe from any thread. */
#pragma once

#include <gst/gst.h>

/* The element message of `post-messages`. Its string field "json" is the frame line. */
#define GST_OASIS_MESSAGE_NAME "oasis-frame"

/* The properties have this id and higher ones. */
#define GST_OASIS_FIRST_OUTLET_PROPERTY 1000

typedef struct GstOasisOutlets GstOasisOutlets;

void gst_oasis_outlets_install(GObjectClass *object_class);

/* `element` owns the outlets, and is where their messages come from. */
GstOasisOutlets *gst_oasis_outlets_new(GstElement *element);
void gst_oasis_outlets_free(GstOasisOutlets *outlets);

void gst_oasis_outlets_set(GstOasisOutlets *outlets, guint id, const GValue *value);
void gst_oasis_outlets_get(GstOasisOutlets *outlets, guint id, GValue *value);

/* `source` is the one that the lines name. Close after a failure too. */
gboolean gst_oasis_outlets_open(GstOasisOutlets *outlets, const char *source, GError **error);

/* `line` has no newline. This posts on the bus, so the caller must not hold the object lock. */
gboolean gst_oasis_outlets_send(GstOasisOutlets *outlets, const char *line, GError **error);

/* After the last line. */
void gst_oasis_outlets_close(GstOasisOutlets *outlets);
