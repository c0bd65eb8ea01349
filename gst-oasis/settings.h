/* The properties of an analysing element: its own, and one for each option of the engine.
 * Those that say where lines go are in outlets.h. Nothing here locks. */
#pragma once

#include <gst/video/video.h>
#include <oasis/oasis.h>

typedef enum {
    GST_OASIS_MODE_AUTO,
    GST_OASIS_MODE_EVERY_FRAME,
    GST_OASIS_MODE_LIVE,
} GstOasisMode;

typedef enum {
    GST_OASIS_EMIT_ALL,
    GST_OASIS_EMIT_CHANGES,
} GstOasisEmit;

typedef struct {
    char *model_dir;
    int threads;
    char *source_id;
    GstVideoOrientationMethod orientation;
    GstOasisMode mode;
    GstOasisEmit emit;
    gboolean reuse;
    double max_rate;
    char *zones, *zones_file;
    char *options_json;
    GHashTable *option_texts; /* OasisOptionSpec to text, for the properties that were set */
    OasisStreamStats stats;   /* which can only be read */
} GstOasisSettings;

void gst_oasis_settings_install(GObjectClass *object_class);

void gst_oasis_settings_init(GstOasisSettings *settings);
void gst_oasis_settings_clear(GstOasisSettings *settings);
void gst_oasis_settings_set(GstOasisSettings *settings, guint id, const GValue *value);
void gst_oasis_settings_get(const GstOasisSettings *settings, guint id, GValue *value);

/* A property's setter cannot fail, so this is where a bad value comes to light. */
OasisOptions *gst_oasis_settings_to_options(const GstOasisSettings *settings, GError **error);
