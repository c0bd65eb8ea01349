#include "metadata/result-meta.h"

#include "pictures/picture.h"

static const GstMetaInfo *meta_info(void);

static gboolean init(GstMeta *meta, gpointer source, GstBuffer *buffer)
{
    GstOasisResultMeta *result = (GstOasisResultMeta *)meta;
    const GstOasisResultMeta *from = source;
    result->record = from->record ? oasis_record_ref(from->record) : NULL;
    result->answers = from->answers ? oasis_answers_ref(from->answers) : NULL;
    result->orientation = from->orientation;
    result->aspect = from->aspect;
    return TRUE;
}

static void clear(GstMeta *meta, GstBuffer *buffer)
{
    oasis_record_unref(((GstOasisResultMeta *)meta)->record);
    oasis_answers_unref(((GstOasisResultMeta *)meta)->answers);
}

static gboolean transform(GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
    return GST_META_TRANSFORM_IS_COPY(type) && gst_buffer_add_meta(to, meta_info(), meta);
}

static gpointer register_meta(gpointer unused)
{
    /* Results are fractions of the picture, so no tag has to drop them at a scaler. */
    static const char *no_tags[] = {NULL};
    return (gpointer)gst_meta_register(gst_meta_api_type_register("GstOasisResultMetaAPI", no_tags),
                                       "GstOasisResultMeta", sizeof(GstOasisResultMeta), init,
                                       clear, transform);
}

static const GstMetaInfo *meta_info(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, register_meta, NULL);
}

static void attach(GstBuffer *buffer, GstOasisResultMeta *result, const OasisPicture *picture)
{
    result->orientation = picture->orientation;
    result->aspect = gst_oasis_picture_aspect(picture);
    gst_buffer_add_meta(buffer, meta_info(), result);
}

void gst_oasis_result_meta_attach(GstBuffer *buffer, OasisRecord *record,
                                  const OasisPicture *picture)
{
    attach(buffer, &(GstOasisResultMeta){.record = record}, picture);
}

void gst_oasis_result_meta_attach_answers(GstBuffer *buffer, OasisAnswers *answers,
                                          const OasisPicture *picture)
{
    attach(buffer, &(GstOasisResultMeta){.answers = answers}, picture);
}

const GstOasisResultMeta *gst_oasis_result_meta_next(GstBuffer *buffer, gpointer *state)
{
    return (GstOasisResultMeta *)gst_buffer_iterate_meta_filtered(buffer, state, meta_info()->api);
}
