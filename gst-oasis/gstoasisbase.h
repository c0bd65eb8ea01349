/* The base of the elements that analyse video and pass it on untouched. It owns the properties,
 * the engine's stream, cancellation, the custom meta and the frame line. A subclass says what to
 * ask the engine. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <oasis/oasis.h>

#define GST_TYPE_OASIS_BASE (gst_oasis_base_get_type())
G_DECLARE_DERIVABLE_TYPE(GstOasisBase, gst_oasis_base, GST, OASIS_BASE, GstBaseTransform)

struct _GstOasisBaseClass {
    GstBaseTransformClass parent_class;

    const char *meta_name;  /* of the custom meta, which the subclass registers */
    const char *result_key; /* in the frame line; NULL if the result has its own */

    /* May be NULL, for records. It is called when the element starts. */
    OasisForm *(*read_form)(GstOasisBase *self, const OasisOptions *options, GError **error);

    /* Adds the subclass's own metadata to `buffer`, and returns the result as JSON. */
    const char *(*attach)(GstBuffer *buffer, const OasisReport *report,
                          const OasisPicture *picture);
};
