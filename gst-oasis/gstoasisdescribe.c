/* oasisdescribe: says what is in each frame.
 *
 *   gst-launch-1.0 -q uridecodebin uri=file:///tmp/gate.mp4 ! videoconvert ! \
 *       oasisdescribe location=- ! fakesink
 */
#include "elements.h"
#include "gstoasisbase.h"
#include "metadata/meta.h"
#include "metadata/result-meta.h"

G_DECLARE_FINAL_TYPE(GstOasisDescribe, gst_oasis_describe, GST, OASIS_DESCRIBE, GstOasisBase)

struct _GstOasisDescribe {
    GstOasisBase parent;
};

G_DEFINE_TYPE(GstOasisDescribe, gst_oasis_describe, GST_TYPE_OASIS_BASE)
GST_ELEMENT_REGISTER_DEFINE(oasisdescribe, "oasisdescribe", GST_RANK_NONE,
                            gst_oasis_describe_get_type())

static const char *attach(GstBuffer *buffer, const OasisReport *report, const OasisPicture *picture)
{
    gst_oasis_meta_attach_regions(buffer, report->record, picture->crop);
    gst_oasis_result_meta_attach(buffer, report->record, picture);
    return oasis_record_json(report->record);
}

static void gst_oasis_describe_init(GstOasisDescribe *self) {}

static void gst_oasis_describe_class_init(GstOasisDescribeClass *klass)
{
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Oasis scene description", "Filter/Analyzer/Video",
        "Describes each frame's scene, objects and text, as metadata and JSON",
        "The Oasis authors");

    GstOasisBaseClass *base_class = GST_OASIS_BASE_CLASS(klass);
    base_class->meta_name = "OasisRecordMeta";
    base_class->result_key = "record";
    base_class->attach = attach;
    gst_oasis_meta_register(base_class->meta_name);
}
