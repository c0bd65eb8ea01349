#include "outlets.h"

#include "elements.h"
#include "line-log.h"

enum {
    LOCATION,
    POST_MESSAGES,
    N_PROPERTIES
};

#define ANY_TIME (G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING)

struct GstOasisOutlets {
    GstElement *element;
    GValue values[N_PROPERTIES]; /* under the element's object lock */

    GMutex lock; /* over the rest; a blocked file holds it for long */
    GstOasisLineLog log;
};

static GParamSpec *new_property(guint index)
{
    switch (index) {
    case LOCATION:
        return g_param_spec_string("location", "Location",
                                   "File to append one JSON line a frame to (-: standard output)",
                                   NULL, ANY_TIME);
    default:
        return g_param_spec_boolean("post-messages", "Post messages",
                                    "Post each frame line on the bus", FALSE, ANY_TIME);
    }
}

void gst_oasis_outlets_install(GObjectClass *object_class)
{
    for (guint i = 0; i < N_PROPERTIES; i++)
        g_object_class_install_property(object_class, GST_OASIS_FIRST_OUTLET_PROPERTY + i,
                                        new_property(i));
}

GstOasisOutlets *gst_oasis_outlets_new(GstElement *element)
{
    GstOasisOutlets *outlets = g_new0(GstOasisOutlets, 1);
    outlets->element = element;
    g_mutex_init(&outlets->lock);
    for (guint i = 0; i < N_PROPERTIES; i++) {
        g_autoptr(GParamSpec) spec = g_param_spec_ref_sink(new_property(i));
        g_param_value_set_default(spec, g_value_init(&outlets->values[i], spec->value_type));
    }
    return outlets;
}

void gst_oasis_outlets_free(GstOasisOutlets *outlets)
{
    for (guint i = 0; i < N_PROPERTIES; i++)
        g_value_unset(&outlets->values[i]);
    g_mutex_clear(&outlets->lock);
    g_free(outlets);
}

void gst_oasis_outlets_set(GstOasisOutlets *outlets, guint id, const GValue *value)
{
    GST_OBJECT_LOCK(outlets->element);
    g_value_copy(value, &outlets->values[id - GST_OASIS_FIRST_OUTLET_PROPERTY]);
    GST_OBJECT_UNLOCK(outlets->element);
}

void gst_oasis_outlets_get(GstOasisOutlets *outlets, guint id, GValue *value)
{
    GST_OBJECT_LOCK(outlets->element);
    g_value_copy(&outlets->values[id - GST_OASIS_FIRST_OUTLET_PROPERTY], value);
    GST_OBJECT_UNLOCK(outlets->element);
}

static char *dup_text(GstOasisOutlets *outlets, guint index)
{
    GST_OBJECT_LOCK(outlets->element);
    char *text = g_value_dup_string(&outlets->values[index]);
    GST_OBJECT_UNLOCK(outlets->element);
    return text;
}

static gboolean is_on(GstOasisOutlets *outlets, guint index)
{
    GST_OBJECT_LOCK(outlets->element);
    gboolean on = g_value_get_boolean(&outlets->values[index]);
    GST_OBJECT_UNLOCK(outlets->element);
    return on;
}

gboolean gst_oasis_outlets_open(GstOasisOutlets *outlets, const char *source, GError **error)
{
    g_autofree char *location = dup_text(outlets, LOCATION);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outlets->lock);
    return !location || gst_oasis_line_log_follow(&outlets->log, location, error);
}

gboolean gst_oasis_outlets_send(GstOasisOutlets *outlets, const char *line, GError **error)
{
    GST_LOG_OBJECT(outlets->element, "%s", line);
    if (is_on(outlets, POST_MESSAGES)) {
        GstStructure *fields =
            gst_structure_new(GST_OASIS_MESSAGE_NAME, "json", G_TYPE_STRING, line, NULL);
        gst_element_post_message(outlets->element,
                                 gst_message_new_element(GST_OBJECT(outlets->element), fields));
    }

    g_autofree char *location = dup_text(outlets, LOCATION);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outlets->lock);
    if (location)
        return gst_oasis_line_log_append(&outlets->log, location, line, error);
    gst_oasis_line_log_close(&outlets->log);
    return TRUE;
}

void gst_oasis_outlets_close(GstOasisOutlets *outlets)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&outlets->lock);
    gst_oasis_line_log_close(&outlets->log);
}
