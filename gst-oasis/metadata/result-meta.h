/* The typed results, for our own elements. Applications read the custom meta of meta.h. */
#pragma once

#include <gst/gst.h>
#include <oasis/oasis.h>

/* A buffer has one for each element that analysed it. */
typedef struct {
    GstMeta meta;
    OasisRecord *record; /* one of these two is NULL */
    OasisAnswers *answers;
    OasisOrientation orientation; /* of the picture that was analysed */
    double aspect;                /* its width over its height, unsquashed but not turned */
} GstOasisResultMeta;

void gst_oasis_result_meta_attach(GstBuffer *buffer, OasisRecord *record,
                                  const OasisPicture *picture);
void gst_oasis_result_meta_attach_answers(GstBuffer *buffer, OasisAnswers *answers,
                                          const OasisPicture *picture);

/* Iterates from a `state` of NULL, and returns NULL after the last. */
const GstOasisResultMeta *gst_oasis_result_meta_next(GstBuffer *buffer, gpointer *state);
