#include "form/lines.h"

#include "ops/box.h"

#define EDGE 0.15f          /* how near the top or the bottom cameras put their stamps */
#define LIKE_HEIGHT 0.7f    /* the least ratio of two lines that belong together */
#define FINEST_SCORE 0.0005 /* the reader rounds its scores */

static gboolean tells_time(const char *text)
{
    /* A time has a colon, and a date its year and two marks. Plates have neither. */
    static GRegex *clock;
    if (g_once_init_enter(&clock))
        g_once_init_leave(&clock,
                          g_regex_new("\\d:[0-5]\\d(?!\\d)|(?<!\\d)(20\\d\\d[-/.]\\d\\d?[-/.]\\d|"
                                      "\\d\\d?[-/.]\\d\\d?[-/.]20\\d\\d)",
                                      0, 0, NULL));
    return g_regex_match(clock, text, 0, NULL);
}

double lines_log_odds(double score)
{
    score = CLAMP(score, FINEST_SCORE, 1 - FINEST_SCORE);
    return log(score / (1 - score));
}

/* Upright, and in heights of the picture on both axes. */
static OasisBox true_shape(const OasisPicture *picture, OasisBox box)
{
    return box_within((OasisBox){0, 0, (float)picture_aspect(picture), 1},
                      picture_box_to_upright(picture, box));
}

static gboolean share_a_row(OasisBox a, OasisBox b)
{
    return MIN(a.bottom, b.bottom) - MAX(a.top, b.top) >
           MIN(a.bottom - a.top, b.bottom - b.top) / 2;
}

/* Whether `b` goes on from `a`, to its right or beneath it. */
static gboolean continues(OasisBox a, OasisBox b)
{
    float least = MIN(a.bottom - a.top, b.bottom - b.top);
    if (least < LIKE_HEIGHT * MAX(a.bottom - a.top, b.bottom - b.top))
        return FALSE;
    if (share_a_row(a, b))
        return b.left > a.left && b.left - a.right < 1.5f * least;
    return b.top > a.top && b.top - a.bottom < 0.6f * least && b.left < a.right && a.left < b.right;
}

static gboolean is_stamp(const GArray *lines, const OasisPicture *picture, const OasisText *line)
{
    OasisBox box = true_shape(picture, line->box);
    for (guint i = 0; i < lines->len; i++) {
        const OasisText *other = &g_array_index(lines, OasisText, i);
        gboolean is_beside = (box.bottom < EDGE || box.top > 1 - EDGE) &&
                             share_a_row(box, true_shape(picture, other->box));
        if ((other == line || is_beside) && tells_time(other->string))
            return TRUE;
    }
    return FALSE;
}

guint lines_hash(const GArray *lines, const OasisPicture *picture)
{
    guint hash = 0;
    for (guint i = 0; i < lines->len; i++) {
        const OasisText *line = &g_array_index(lines, OasisText, i);
        hash += is_stamp(lines, picture, line) ? 0 : g_str_hash(line->string);
    }
    return hash;
}

static Passage join(const Passage *a, const Passage *b)
{
    return (Passage){g_strconcat(a->text, " ", b->text, NULL),
                     {MIN(a->box.left, b->box.left), MIN(a->box.top, b->box.top),
                      MAX(a->box.right, b->box.right), MAX(a->box.bottom, b->box.bottom)},
                     MIN(a->score, b->score),
                     (a->height + b->height) / 2,
                     a->is_stamp || b->is_stamp,
                     a->is_at_edge && b->is_at_edge};
}

static void passage_clear(gpointer passage)
{
    g_free(((Passage *)passage)->text);
}

GArray *lines_offer(const GArray *lines, const OasisPicture *picture)
{
    GArray *passages = g_array_new(FALSE, FALSE, sizeof(Passage));
    g_array_set_clear_func(passages, passage_clear);
    for (guint i = 0; i < lines->len; i++) {
        const OasisText *line = &g_array_index(lines, OasisText, i);
        OasisBox shape = true_shape(picture, line->box);
        Passage passage = {g_strdup(line->string),
                           line->box,
                           line->score,
                           MIN(shape.bottom - shape.top, shape.right - shape.left),
                           is_stamp(lines, picture, line),
                           shape.bottom < EDGE / 2 || shape.top > 1 - EDGE / 2};
        g_array_append_val(passages, passage);
    }

    for (guint i = 0; i < lines->len; i++) {
        for (guint next = i + 1; next < lines->len; next++) {
            const Passage *a = &g_array_index(passages, Passage, i);
            const Passage *b = &g_array_index(passages, Passage, next);
            if (continues(true_shape(picture, a->box), true_shape(picture, b->box))) {
                Passage pair = join(a, b);
                g_array_append_val(passages, pair);
                break;
            }
        }
    }
    return passages;
}
