/* The base of the elements that analyse video and pass it on untouched. It owns the properties,
 * the engine context, cancellation, the custom meta and the frame line. A subclass says what to
 * ask the engine. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <oasis/oasis.h>

/* What a subclass needs to call the engine. All of it is borrowed. */
typedef struct {
    OasisContext *context;
    OasisOptions *options;
    GCancellable *cancellable;
} GstOasisEngine;

#define GST_TYPE_OASIS_BASE (gst_oasis_base_get_type())
G_DECLARE_DERIVABLE_TYPE(GstOasisBase, gst_oasis_base, GST, OASIS_BASE, GstBaseTransform)

struct _GstOasisBaseClass {
    GstBaseTransformClass parent_class;

    const char *meta_name;  /* of the custom meta, which the subclass registers */
    const char *result_key; /* in the frame line; NULL if the result has its own */

    /* Loads the models, when the element starts. */
    gboolean (*load)(GstOasisBase *self, const GstOasisEngine *engine, GError **error);

    /* Returns the result as JSON, and may add metadata of its own to `buffer`. */
    char *(*analyse)(GstOasisBase *self, const GstOasisEngine *engine, const OasisPicture *picture,
                     GstBuffer *buffer, GError **error);
};
