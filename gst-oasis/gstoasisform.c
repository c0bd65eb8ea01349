/* oasisform: fills in a form from each frame.
 *
 *   gst-launch-1.0 -q uridecodebin uri=file:///tmp/gate.mp4 ! videoconvert ! \
 *       oasisform schema-file=gate.json location=- ! fakesink
 */
#include "elements.h"
#include "gstoasisbase.h"
#include "metadata/meta.h"
#include "metadata/result-meta.h"

G_DECLARE_FINAL_TYPE(GstOasisForm, gst_oasis_form, GST, OASIS_FORM, GstOasisBase)

enum {
    PROP_SCHEMA = 1,
    PROP_SCHEMA_FILE
};

struct _GstOasisForm {
    GstOasisBase parent;
    char *schema, *schema_file; /* under the object lock */
};

G_DEFINE_TYPE(GstOasisForm, gst_oasis_form, GST_TYPE_OASIS_BASE)
GST_ELEMENT_REGISTER_DEFINE(oasisform, "oasisform", GST_RANK_NONE, gst_oasis_form_get_type())

static char **property(GObject *object, guint id)
{
    GstOasisForm *self = GST_OASIS_FORM(object);
    return id == PROP_SCHEMA ? &self->schema : &self->schema_file;
}

static void set_property(GObject *self, guint id, const GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(self);
    g_free(*property(self, id));
    *property(self, id) = g_value_dup_string(value);
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *self, guint id, GValue *value, GParamSpec *spec)
{
    GST_OBJECT_LOCK(self);
    g_value_set_string(value, *property(self, id));
    GST_OBJECT_UNLOCK(self);
}

static OasisForm *read_form(GstOasisBase *self, const OasisOptions *options, GError **error)
{
    g_autofree char *schema = NULL, *path = NULL;
    g_object_get(self, "schema", &schema, "schema-file", &path, NULL);
    if (!schema == !path) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_FORM,
                    "invalid form: set either schema or schema-file%s", path ? ", not both" : "");
        return NULL;
    }
    return path ? oasis_form_read(path, options, error)
                : oasis_form_new(schema, -1, options, error);
}

static const char *attach(GstBuffer *buffer, const OasisReport *report, const OasisPicture *picture)
{
    gst_oasis_result_meta_attach_answers(buffer, report->answers, picture);
    return oasis_answers_json(report->answers);
}

static void finalize(GObject *object)
{
    GstOasisForm *self = GST_OASIS_FORM(object);
    g_free(self->schema);
    g_free(self->schema_file);
    G_OBJECT_CLASS(gst_oasis_form_parent_class)->finalize(object);
}

static void gst_oasis_form_init(GstOasisForm *self) {}

static void gst_oasis_form_class_init(GstOasisFormClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    GParamFlags at_start = G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY;
    g_object_class_install_property(
        object_class, PROP_SCHEMA,
        g_param_spec_string("schema", "Schema", "The form, as JSON", NULL, at_start));
    g_object_class_install_property(
        object_class, PROP_SCHEMA_FILE,
        g_param_spec_string("schema-file", "Schema file", "A file with the form", NULL, at_start));

    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "Oasis form", "Filter/Analyzer/Video",
        "Answers a form's questions about each frame, as metadata and JSON", "The Oasis authors");

    GstOasisBaseClass *base_class = GST_OASIS_BASE_CLASS(klass);
    base_class->meta_name = "OasisFormMeta";
    base_class->read_form = read_form;
    base_class->attach = attach;
    gst_oasis_meta_register(base_class->meta_name);
}
