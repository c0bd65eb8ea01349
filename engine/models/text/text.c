#include "models/text/text.h"

#include "models/text/finder.h"
#include "models/text/line.h"
#include "models/text/reader.h"

#include <math.h>

/* A line is read again, in several cuts, unless each ten letters are this probable. */
#define SURE 0.95f

/* After the first reading, lines that score below the one, or lie under a line that scores above
 * the other, are not worth a second. */
#define HOPELESS_SCORE 0.03f
#define CLEAR_SCORE 0.95f

#define BEST_WIDTH 0.7f /* of a letter, in heights */

/* The first is for the first reading. The rest go to the line's views in turn. */
static const Cut cuts[] = {
    {.margin = 0.13f, .ends = 0.3f, .stretch = 1.1f},
    {.margin = 0.13f, .ends = 0.25f, .stretch = 1.3f},
    {.margin = 0.22f, .ends = 0.45f, .stretch = 1.1f},
    {.margin = 0.07f, .ends = 0.1f, .stretch = 0.8f},
    {.margin = 0.18f, .ends = 0.15f, .stretch = 1.6f},
    {.margin = 0.1f, .ends = 0.4f, .stretch = 1},
};

struct TextModel {
    Finder *finder;
    Reader *reader;
    Pyramid pyramid;
    GArray *curves, *lines, *requests;
};

TextModel *text_model_new(const Kernels *kernels, GError **error)
{
    g_autoptr(TextModel) model = g_new0(TextModel, 1);
    model->curves = g_array_new(FALSE, FALSE, sizeof(Curve));
    model->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    model->requests = g_array_new(FALSE, FALSE, sizeof(Request));
    model->finder = finder_new(kernels, error);
    model->reader = model->finder ? reader_new(kernels, error) : NULL;
    return model->reader ? g_steal_pointer(&model) : NULL;
}

void text_model_free(TextModel *model)
{
    g_clear_pointer(&model->finder, finder_free);
    g_clear_pointer(&model->reader, reader_free);
    pyramid_clear(&model->pyramid);
    g_array_unref(model->curves);
    g_array_unref(model->lines);
    g_array_unref(model->requests);
    g_free(model);
}

static gboolean is_sure(const Line *line)
{
    const Reading *reading = &line->reading;
    float tens = MAX((float)reading->spelling.length / 10, 1);
    return reading->letters && reading->log_likelihood > logf(SURE) * tens;
}

/* What brings narrow or wide letters nearer to the width that reads best, once some are known. */
static float fitting_stretch(const Line *line)
{
    const Curve *curve = line->views[0];
    if (line->reading.letters < 2)
        return 1;
    float width =
        (curve->end - curve->start) / curve->height / (float)line->reading.spelling.length;
    return powf(CLAMP(BEST_WIDTH / width, 0.5f, 2.5f), 0.6f);
}

/* Reads the lines that are not yet sure, each in its first `n_cuts` cuts. */
static gboolean read_lines(TextModel *model, const Compute *compute, const Keywords *keywords,
                           int n_cuts, GError **error)
{
    Line *lines = (Line *)model->lines->data;
    g_array_set_size(model->requests, 0);
    for (guint n = 0; n < model->lines->len; n++) {
        if (is_sure(&lines[n]))
            continue;
        Request request = {.n_cuts = n_cuts, .reading = &lines[n].reading};
        float stretch = fitting_stretch(&lines[n]);
        for (int i = 0; i < n_cuts; i++) {
            request.cuts[i] = cuts[i];
            request.cuts[i].curve = lines[n].views[i % lines[n].n_views];
            request.cuts[i].stretch *= stretch;
        }
        g_array_append_val(model->requests, request);
    }
    if (!reader_run(model->reader, compute, &model->pyramid, keywords,
                    (Request *)model->requests->data, (int)model->requests->len, error))
        return FALSE;
    for (guint n = 0; n < model->lines->len; n++)
        lines[n].score = line_score(&lines[n]);
    return TRUE;
}

static void text_line_clear(gpointer line)
{
    g_free((char *)((OasisText *)line)->string);
}

GArray *text_lines_new(void)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(OasisText));
    g_array_set_clear_func(lines, text_line_clear);
    return lines;
}

static GArray *results(const TextModel *model)
{
    GArray *found = text_lines_new();
    float width = (float)model->pyramid.levels->width,
          height = (float)model->pyramid.levels->height;
    for (guint n = 0; n < model->lines->len; n++) {
        const Line *line = &g_array_index(model->lines, Line, n);
        OasisBox box = line->views[0]->bounds;
        OasisText text = {alphabet_write(reader_alphabet(model->reader), &line->reading.spelling),
                          {CLAMP(box.left / width, 0, 1), CLAMP(box.top / height, 0, 1),
                           CLAMP(box.right / width, 0, 1), CLAMP(box.bottom / height, 0, 1)},
                          line->score};
        g_array_append_val(found, text);
    }
    return found;
}

GArray *text_model_run(TextModel *model, const Compute *compute, const OasisPicture *picture,
                       const TextQuery *query, GError **error)
{
    g_array_set_size(model->curves, 0);
    if (!pyramid_build(&model->pyramid, compute, picture, error) ||
        !finder_run(model->finder, compute, &model->pyramid, model->curves, error))
        return NULL;
    GArray *lines = model->lines;
    lines_gather(model->curves, lines);

    g_auto(Keywords) keywords =
        keywords_spell(reader_alphabet(model->reader), query->keywords, query->keyword_bonus);
    if (!read_lines(model, compute, &keywords, 1, error))
        return NULL;
    lines_keep_best(lines, HOPELESS_SCORE, G_MAXUINT);
    lines_drop_overlaps(lines, CLEAR_SCORE);
    if (!read_lines(model, compute, &keywords, G_N_ELEMENTS(cuts), error))
        return NULL;
    lines_drop_overlaps(lines, 0);

    lines_keep_best(lines, MAX(query->min_score, G_MINFLOAT), G_MAXUINT);
    lines_sort_for_reading(lines); /* of lines that score alike, the first are kept */
    lines_keep_best(lines, 0, query->max_lines);
    lines_sort_for_reading(lines);
    return results(model);
}
