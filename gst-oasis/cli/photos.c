#include "photos.h"

#include "decoding.h"
#include "draw-photos.h"
#include "interrupt.h"
#include "lines/frame-line.h"
#include "output.h"
#include "progress.h"

typedef struct {
    OasisContext *context;
    OasisForm *form; /* or NULL, for records */
    const OasisOptions *options;
    GCancellable *interrupted;
    gboolean names_files;
    GStrv drawings; /* or NULL */
    GstOasisPainter *painter;
} Job;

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
static const char *analyse(const Job *job, GdkPixbuf *photo, Result *result, GError **error)
{
    OasisPicture picture = {
        .format = OASIS_FORMAT_RGB,
        .width = gdk_pixbuf_get_width(photo),
        .height = gdk_pixbuf_get_height(photo),
        .planes = {gdk_pixbuf_read_pixels(photo)},
        .strides = {gdk_pixbuf_get_rowstride(photo)},
    };
    if (job->form) {
        result->answers = oasis_form_fill(job->context, job->form, &picture, job->options, NULL,
                                          job->interrupted, error);
        return result->answers ? oasis_answers_json(result->answers) : NULL;
    }
    result->record = oasis_describe(job->context, &picture, job->options, job->interrupted, error);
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

/* `json` is NULL after a failure. */
static char *format_line(const Job *job, const char *path, const char *json, const GError *failure)
{
    if (json && !job->names_files)
        return g_strdup(json);

    GString *line = g_string_new("{");
    if (job->names_files) {
        g_string_append(line, "\"file\":");
        gst_oasis_append_json_string(line, path);
        g_string_append_c(line, ',');
    }
    if (!json) {
        g_string_append(line, "\"error\":");
        gst_oasis_append_json_string(line, failure->message);
        g_string_append_c(line, '}');
    } else if (job->form) { /* the answers' own member, and their closing brace */
        g_string_append(line, json + 1);
    } else {
        g_string_append_printf(line, "\"record\":%s}", json);
    }
    return g_string_free(line, FALSE);
}

static int go_through(const Job *job, const Album *album)
{
    int status = EXIT_SUCCESS;
    g_autoptr(Decoding) next = decoding_begin(album->paths[0]);

    for (guint i = 0; album->paths[i]; i++) {
        const char *path = album->paths[i];
        g_autoptr(GError) failure = NULL;
        g_autoptr(Decoding) current = g_steal_pointer(&next);
        g_autoptr(GdkPixbuf) photo = decoding_wait(current, job->interrupted, &failure);
        if (album->paths[i + 1])
            next = decoding_begin(album->paths[i + 1]);

        g_auto(Result) result = {0};
        const char *json = photo ? analyse(job, photo, &result, &failure) : NULL;
        if (g_cancellable_is_cancelled(job->interrupted)) {
            progress_end();
            die_if_interrupted(); /* without waiting for the decoder */
        }
        if (!json ||
            (job->drawings && !draw(job->painter, photo, &result, job->drawings[i], &failure))) {
            say("%s: %s", path, failure->message);
            status = EXIT_FAILURE;
        }

        g_autoptr(GError) error = NULL;
        g_autofree char *line = format_line(job, path, json, failure);
        if (!print_line(line, &error))
            return fail(error) == EXIT_SUCCESS ? status : EXIT_FAILURE;
        progress_count(!failure);
    }
    return status;
}

int analyse_photos(const Arguments *arguments, OasisForm *form)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisContext) context = arguments_new_context(arguments, &error);
    if (!context || !(form ? oasis_form_load(context, form, arguments->options, &error)
                           : oasis_context_load(context, arguments->options, &error)))
        return fail(error);

    const char *out = arguments_value(arguments, "draw");
    g_auto(Album) album = album_list(arguments->operands, out);
    g_auto(GStrv) drawings = out ? plan_drawings(out, &album, &error) : NULL;
    if (error)
        return fail(error);
    g_autoptr(GstOasisPainter) painter = drawings ? gst_oasis_painter_new() : NULL;

    Job job = {
        .context = context,
        .form = form,
        .options = arguments->options,
        .interrupted = catch_interrupts(),
        .names_files = arguments_is_on(arguments, "names", album.has_folder),
        .drawings = drawings,
        .painter = painter,
    };
    progress_begin("photo", g_strv_length(album.paths));
    int status = go_through(&job, &album);
    progress_end();
    die_if_interrupted();
    return status;
}
