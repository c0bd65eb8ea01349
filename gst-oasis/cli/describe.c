#include "commands.h"
#include "draw-photos.h"
#include "frame-line.h"
#include "output.h"
#include "photo.h"

static OasisRecord *describe_photo(OasisContext *context, const OasisOptions *options,
                                   GdkPixbuf *photo, GError **error)
{
    OasisPicture picture = {
        .format = OASIS_FORMAT_RGB,
        .width = gdk_pixbuf_get_width(photo),
        .height = gdk_pixbuf_get_height(photo),
        .planes = {gdk_pixbuf_read_pixels(photo)},
        .strides = {gdk_pixbuf_get_rowstride(photo)},
    };
    return oasis_describe(context, &picture, options, NULL, error);
}

static gboolean print_failure(const GError *failure, GError **error)
{
    g_autoptr(GString) line = g_string_new("{\"error\":");
    gst_oasis_append_json_string(line, failure->message);
    g_string_append_c(line, '}');
    return print_line(line->str, error);
}

int command_describe(const Arguments *arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisContext) context = arguments_new_context(arguments, &error);
    if (!context || !oasis_context_load(context, arguments->options, &error))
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
        g_autoptr(OasisRecord) record =
            photo ? describe_photo(context, arguments->options, photo, &failure) : NULL;
        if (!record || (drawings && !save_drawing(painter, photo, record, drawings[i], &failure))) {
            say("%s: %s", path, failure->message);
            status = EXIT_FAILURE;
        }
        if (record ? !print_line(oasis_record_json(record), &error)
                   : !print_failure(failure, &error))
            return fail(error) == EXIT_SUCCESS ? status : EXIT_FAILURE;
    }
    return status;
}
