#include "photos.h"

#include "draw-photos.h"
#include "frame-line.h"
#include "output.h"
#include "photo.h"

/* One of the two is set. */
typedef struct {
    OasisRecord *record;
    OasisAnswers *answers;
} Result;

static void result_clear(Result *result)
{
    oasis_record_unref(result->record);
    oasis_answers_unref(result->answers);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

/* Returns the result's JSON, or NULL. */
static const char *analyse(OasisContext *context, OasisForm *form, const OasisOptions *options,
                           GdkPixbuf *photo, Result *result, GError **error)
{
    OasisPicture picture = {
        .format = OASIS_FORMAT_RGB,
        .width = gdk_pixbuf_get_width(photo),
        .height = gdk_pixbuf_get_height(photo),
        .planes = {gdk_pixbuf_read_pixels(photo)},
        .strides = {gdk_pixbuf_get_rowstride(photo)},
    };
    if (form) {
        result->answers = oasis_form_fill(context, form, &picture, options, NULL, NULL, error);
        return result->answers ? oasis_answers_json(result->answers) : NULL;
    }
    result->record = oasis_describe(context, &picture, options, NULL, error);
    return result->record ? oasis_record_json(result->record) : NULL;
}

static gboolean draw(GstOasisPainter *painter, GdkPixbuf *photo, const Result *result,
                     const char *path, GError **error)
{
    g_autoptr(GArray) marks = gst_oasis_marks_new();
    if (result->record)
        gst_oasis_marks_add_record(marks, result->record);
    else
        gst_oasis_marks_add_answers(marks, result->answers);
    return save_drawing(painter, photo, marks, path, error);
}

static gboolean print_failure(const GError *failure, GError **error)
{
    g_autoptr(GString) line = g_string_new("{\"error\":");
    gst_oasis_append_json_string(line, failure->message);
    g_string_append_c(line, '}');
    return print_line(line->str, error);
}

int analyse_photos(const Arguments *arguments, OasisForm *form)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisContext) context = arguments_new_context(arguments, &error);
    if (!context || !(form ? oasis_form_load(context, form, arguments->options, &error)
                           : oasis_context_load(context, arguments->options, &error)))
        return fail(error);

    const char *out = arguments_value(arguments, "draw");
    g_auto(GStrv) drawings = out ? plan_drawings(out, arguments->operands, &error) : NULL;
    if (error)
        return fail(error);
    g_autoptr(GstOasisPainter) painter = drawings ? gst_oasis_painter_new() : NULL;

    int status = EXIT_SUCCESS;
    for (int i = 0; i < arguments->n_operands; i++) {
        const char *path = arguments->operands[i];
        g_autoptr(GError) failure = NULL;
        g_autoptr(GdkPixbuf) photo = gst_oasis_photo_load(path, &failure);
        g_auto(Result) result = {0};
        const char *json =
            photo ? analyse(context, form, arguments->options, photo, &result, &failure) : NULL;
        if (!json || (drawings && !draw(painter, photo, &result, drawings[i], &failure))) {
            say("%s: %s", path, failure->message);
            status = EXIT_FAILURE;
        }
        if (json ? !print_line(json, &error) : !print_failure(failure, &error))
            return fail(error) == EXIT_SUCCESS ? status : EXIT_FAILURE;
    }
    return status;
}
