#include "settings.h"

#include "stats.h"

enum {
    PROP_MODEL_DIR = 1,
    PROP_THREADS,
    PROP_SOURCE_ID,
    PROP_ORIENTATION,
    PROP_MODE,
    PROP_EMIT,
    PROP_REUSE,
    PROP_MAX_RATE,
    PROP_ZONES,
    PROP_ZONES_FILE,
    PROP_STATS,
    PROP_OPTIONS,
    PROP_FIRST_OPTION,
};

#define AT_START (G_PARAM_READWRITE | GST_PARAM_MUTABLE_READY)
#define ANY_TIME (G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING)

static const GEnumValue modes[] = {
    {GST_OASIS_MODE_AUTO, "Live if the source is", "auto"},
    {GST_OASIS_MODE_EVERY_FRAME, "Hold each frame until it is analysed", "every-frame"},
    {GST_OASIS_MODE_LIVE, "Never hold a frame; carry the newest results forward", "live"},
    {},
};

static const GEnumValue emits[] = {
    {GST_OASIS_EMIT_ALL, "A line for each frame", "all"},
    {GST_OASIS_EMIT_CHANGES, "A line when there is news, and one each minute", "changes"},
    {},
};

static gboolean parse_boolean(const char *text)
{
    return g_strcmp0(text, "true") == 0;
}

static double parse_number(const char *text)
{
    return text ? g_ascii_strtod(text, NULL) : 0;
}

/* Numbers take their type's whole range. GObject would drop a value outside a narrower one with
 * only a warning, where the engine refuses it by name. */
static GParamSpec *option_property(const OasisOptionSpec *spec)
{
    g_autofree char *name = g_strdelimit(g_strdup(spec->name), "_", '-');
    g_autofree char *ranged_help =
        g_strdup_printf("%s (%g to %g)", spec->help, spec->minimum, spec->maximum);
    const char *text = spec->default_text;

    switch (spec->kind) {
    case OASIS_OPTION_BOOLEAN:
        return g_param_spec_boolean(name, name, spec->help, parse_boolean(text), ANY_TIME);
    case OASIS_OPTION_INTEGER:
        return g_param_spec_int(name, name, ranged_help, G_MININT, G_MAXINT,
                                (int)parse_number(text), ANY_TIME);
    case OASIS_OPTION_NUMBER:
        return g_param_spec_double(name, name, ranged_help, -G_MAXDOUBLE, G_MAXDOUBLE,
                                   parse_number(text), ANY_TIME);
    default:
        return g_param_spec_string(name, name, spec->help, text, ANY_TIME);
    }
}

static char *option_to_text(const GValue *value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (G_VALUE_HOLDS_STRING(value))
        return g_value_dup_string(value);
    if (G_VALUE_HOLDS_DOUBLE(value))
        return g_strdup(g_ascii_formatd(number, sizeof number, "%.15g", g_value_get_double(value)));
    return gst_value_serialize(value);
}

static void option_from_text(GValue *value, const char *text)
{
    if (G_VALUE_HOLDS_STRING(value))
        g_value_set_string(value, text);
    else if (G_VALUE_HOLDS_BOOLEAN(value))
        g_value_set_boolean(value, parse_boolean(text));
    else if (G_VALUE_HOLDS_INT(value))
        g_value_set_int(value, (int)parse_number(text));
    else
        g_value_set_double(value, parse_number(text));
}

void gst_oasis_settings_install(GObjectClass *object_class)
{
    GParamSpec *own[PROP_FIRST_OPTION] = {
        [PROP_MODEL_DIR] = g_param_spec_string(
            "model-dir", "Model folder",
            "Folder of the packed models (default: OASIS_MODEL_DIR, or the user's cache)", NULL,
            AT_START),
        [PROP_THREADS] = g_param_spec_int(
            "threads", "Threads", "Threads for analysis (0: OMP_NUM_THREADS, or all usable cores)",
            G_MININT, G_MAXINT, 0, AT_START),
        [PROP_SOURCE_ID] = g_param_spec_string(
            "source-id", "Source ID", "Name of the camera in each frame line and MQTT topic", NULL,
            ANY_TIME),
        [PROP_ORIENTATION] = g_param_spec_enum(
            "orientation", "Orientation",
            "What turns the video upright for analysis (auto: the image-orientation tag)",
            GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO, ANY_TIME),
        [PROP_MODE] = g_param_spec_enum("mode", "Mode", "Whether a frame waits for the models",
                                        g_enum_register_static("GstOasisMode", modes),
                                        GST_OASIS_MODE_AUTO, ANY_TIME),
        [PROP_EMIT] = g_param_spec_enum("emit", "Emit", "Which frames get a line",
                                        g_enum_register_static("GstOasisEmit", emits),
                                        GST_OASIS_EMIT_ALL, ANY_TIME),
        [PROP_REUSE] = g_param_spec_boolean(
            "reuse", "Reuse", "Run a model only when the picture calls for it", TRUE, ANY_TIME),
        [PROP_MAX_RATE] = g_param_spec_double("max-rate", "Maximum rate",
                                              "The most runs of each model a second (0: no limit)",
                                              -G_MAXDOUBLE, G_MAXDOUBLE, 0, ANY_TIME),
        [PROP_ZONES] = g_param_spec_string(
            "zones", "Zones", "Lines and polygons for track events, as JSON: {\"name\":[x,y,x,y]}",
            NULL, ANY_TIME),
        [PROP_ZONES_FILE] = g_param_spec_string("zones-file", "Zones file", "A file with the zones",
                                                NULL, ANY_TIME),
        [PROP_STATS] = g_param_spec_boxed(
            "stats", "Statistics", "Frames seen, and each model's runs, seconds and age of results",
            GST_TYPE_STRUCTURE, G_PARAM_READABLE),
        [PROP_OPTIONS] = g_param_spec_string(
            "options", "Options", "Options as a JSON object; a property that is set overrides it",
            NULL, ANY_TIME),
    };
    for (guint id = PROP_MODEL_DIR; id < PROP_FIRST_OPTION; id++)
        g_object_class_install_property(object_class, id, own[id]);

    for (guint i = 0; oasis_option_spec(i); i++)
        g_object_class_install_property(object_class, PROP_FIRST_OPTION + i,
                                        option_property(oasis_option_spec(i)));
}

void gst_oasis_settings_init(GstOasisSettings *settings)
{
    *settings = (GstOasisSettings){
        .orientation = GST_VIDEO_ORIENTATION_AUTO,
        .reuse = TRUE,
        .stats = gst_oasis_stats_none(),
        .option_texts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
}

void gst_oasis_settings_clear(GstOasisSettings *settings)
{
    g_free(settings->model_dir);
    g_free(settings->source_id);
    g_free(settings->zones);
    g_free(settings->zones_file);
    g_free(settings->options_json);
    g_hash_table_unref(settings->option_texts);
}

static void replace_string(char **string, const GValue *value)
{
    g_free(*string);
    *string = g_value_dup_string(value);
}

void gst_oasis_settings_set(GstOasisSettings *settings, guint id, const GValue *value)
{
    switch (id) {
    case PROP_MODEL_DIR:
        replace_string(&settings->model_dir, value);
        break;
    case PROP_THREADS:
        settings->threads = g_value_get_int(value);
        break;
    case PROP_SOURCE_ID:
        replace_string(&settings->source_id, value);
        break;
    case PROP_ORIENTATION:
        settings->orientation = g_value_get_enum(value);
        break;
    case PROP_MODE:
        settings->mode = g_value_get_enum(value);
        break;
    case PROP_EMIT:
        settings->emit = g_value_get_enum(value);
        break;
    case PROP_REUSE:
        settings->reuse = g_value_get_boolean(value);
        break;
    case PROP_MAX_RATE:
        settings->max_rate = g_value_get_double(value);
        break;
    case PROP_ZONES:
        replace_string(&settings->zones, value);
        break;
    case PROP_ZONES_FILE:
        replace_string(&settings->zones_file, value);
        break;
    case PROP_OPTIONS:
        replace_string(&settings->options_json, value);
        break;
    default:
        g_hash_table_insert(settings->option_texts,
                            (gpointer)oasis_option_spec(id - PROP_FIRST_OPTION),
                            option_to_text(value));
    }
}

void gst_oasis_settings_get(const GstOasisSettings *settings, guint id, GValue *value)
{
    switch (id) {
    case PROP_MODEL_DIR:
        g_value_set_string(value, settings->model_dir);
        break;
    case PROP_THREADS:
        g_value_set_int(value, settings->threads);
        break;
    case PROP_SOURCE_ID:
        g_value_set_string(value, settings->source_id);
        break;
    case PROP_ORIENTATION:
        g_value_set_enum(value, settings->orientation);
        break;
    case PROP_MODE:
        g_value_set_enum(value, settings->mode);
        break;
    case PROP_EMIT:
        g_value_set_enum(value, settings->emit);
        break;
    case PROP_REUSE:
        g_value_set_boolean(value, settings->reuse);
        break;
    case PROP_MAX_RATE:
        g_value_set_double(value, settings->max_rate);
        break;
    case PROP_ZONES:
        g_value_set_string(value, settings->zones);
        break;
    case PROP_ZONES_FILE:
        g_value_set_string(value, settings->zones_file);
        break;
    case PROP_STATS:
        g_value_take_boxed(value, gst_oasis_stats_to_structure(&settings->stats));
        break;
    case PROP_OPTIONS:
        g_value_set_string(value, settings->options_json);
        break;
    default: {
        const OasisOptionSpec *spec = oasis_option_spec(id - PROP_FIRST_OPTION);
        const char *text = g_hash_table_lookup(settings->option_texts, spec);
        option_from_text(value, text ? text : spec->default_text);
    }
    }
}

OasisOptions *gst_oasis_settings_to_options(const GstOasisSettings *settings, GError **error)
{
    if (settings->orientation == GST_VIDEO_ORIENTATION_CUSTOM) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
                    "invalid options: orientation cannot be custom; use auto or a fixed turn");
        return NULL;
    }

    g_autoptr(OasisOptions) options = oasis_options_new(settings->options_json, error);
    for (guint i = 0; options && oasis_option_spec(i); i++) {
        const OasisOptionSpec *spec = oasis_option_spec(i);
        const char *text = g_hash_table_lookup(settings->option_texts, spec);
        if (text && !oasis_options_set(options, spec->name, text, error))
            return NULL;
    }
    return g_steal_pointer(&options);
}
