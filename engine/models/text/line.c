#include "models/text/line.h"

#include "runtime/order.h"

#include <math.h>

/* Bounds the time that a picture full of text-like clutter takes. */
#define MAX_LINES 1024

#define WIDEST_SPACE 12 /* frames; twice what a space takes */
#define LOWEST_CURVE_SCORE 0.3f
#define BEST_HEIGHT 20.0f /* on its level, where the finder measures a line best */

static float length_of(const Curve *curve)
{
    return curve->end - curve->start;
}

static float promise(const Curve *curve)
{
    float octaves = log2f(curve->height / BEST_HEIGHT) - (float)curve->level;
    return curve->score - 0.15f * octaves * octaves;
}

static int by_promise(gconstpointer a, gconstpointer b)
{
    return higher_first(promise(a), promise(b));
}

static gboolean same_line(const Curve *a, const Curve *b)
{
    return MAX(a->height, b->height) < 1.5f * MIN(a->height, b->height) &&
           curve_share_on(a, b) >= 0.75f && curve_share_on(b, a) >= 0.75f &&
           fabsf(length_of(a) - length_of(b)) < a->height;
}

void lines_gather(GArray *curves, GArray *lines)
{
    g_array_sort(curves, by_promise);
    g_array_set_size(lines, 0);
    for (guint i = 0; i < curves->len && lines->len < MAX_LINES; i++) {
        const Curve *curve = &g_array_index(curves, Curve, i);
        if (curve->score < LOWEST_CURVE_SCORE)
            continue;
        guint n = 0;
        while (n < lines->len && !same_line(g_array_index(lines, Line, n).views[0], curve))
            n++;
        if (n == lines->len)
            g_array_append_val(lines, (Line){0});
        Line *line = &g_array_index(lines, Line, n);
        if (line->n_views < MAX_VIEWS)
            line->views[line->n_views++] = curve;
    }
}

/* The probability of each letter, as a geometric mean. */
static float legibility(const Line *line)
{
    const Reading *reading = &line->reading;
    return reading->letters ? expf(reading->log_likelihood / (float)reading->spelling.length) : 0;
}

float line_score(const Line *line)
{
    if (!line->reading.letters)
        return 0;
    /* A logistic regression, fitted to the lines found in the dev pictures. */
    float logit = -9.3f + 8.6f * legibility(line) + 5.8f * line->views[0]->score +
                  1.9f * logf((float)MIN(line->reading.letters, 8));
    return rintf(1000 / (1 + expf(-logit))) / 1000;
}

/* A whole line beats its parts, unless they read much better or lie far apart. */
static float worth(const Line *line)
{
    float cohesion = line->reading.widest_gap > WIDEST_SPACE ? 0.1f : 1;
    return cohesion * (float)line->reading.letters * line->score * powf(legibility(line), 2);
}

static int by_worth(gconstpointer a, gconstpointer b)
{
    return higher_first(worth(a), worth(b));
}

static gboolean displaces(const Line *better, const Line *worse)
{
    const Curve *a = better->views[0], *b = worse->views[0];
    return curve_share_on(b, a) > 0.4f || curve_share_on(a, b) > 0.6f;
}

static int by_score(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Line *)a)->score, ((const Line *)b)->score);
}

void lines_keep_best(GArray *lines, float min_score, guint max_lines)
{
    g_array_sort(lines, by_score);
    guint kept = 0;
    while (kept < MIN(lines->len, max_lines) && g_array_index(lines, Line, kept).score >= min_score)
        kept++;
    g_array_set_size(lines, kept);
}

void lines_drop_overlaps(GArray *lines, float enough)
{
    g_array_sort(lines, by_worth);
    Line *all = (Line *)lines->data;
    guint kept = 0;
    for (guint i = 0; i < lines->len; i++) {
        guint n = 0;
        while (n < kept && !(all[n].score >= enough && displaces(&all[n], &all[i])))
            n++;
        if (n == kept)
            all[kept++] = all[i];
    }
    g_array_set_size(lines, kept);
}

static int by_down(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Line *)b)->down, ((const Line *)a)->down);
}

static int by_across(gconstpointer a, gconstpointer b)
{
    return higher_first(((const Line *)b)->across, ((const Line *)a)->across);
}

/* Whether the middle of the shorter line is level with the longer one, carried on straight. */
static gboolean same_row(const Curve *a, const Curve *b)
{
    const Curve *longer = length_of(a) > length_of(b) ? a : b, *shorter = longer == a ? b : a;
    float rise = (shorter->y - longer->y) * longer->cos - (shorter->x - longer->x) * longer->sin;
    return fabsf(rise) < MAX(a->height, b->height) / 2 &&
           (MIN(a->bounds.right, b->bounds.right) - MAX(a->bounds.left, b->bounds.left)) <
               length_of(shorter) / 2;
}

void lines_sort_for_reading(GArray *lines)
{
    Line *all = (Line *)lines->data;
    float cos = 0, sin = 0;
    for (guint i = 0; i < lines->len; i++) {
        cos += all[i].views[0]->cos * length_of(all[i].views[0]);
        sin += all[i].views[0]->sin * length_of(all[i].views[0]);
    }
    for (guint i = 0; i < lines->len; i++) {
        const Curve *curve = all[i].views[0];
        all[i].across = curve->x * cos + curve->y * sin;
        all[i].down = curve->y * cos - curve->x * sin;
    }
    g_array_sort(lines, by_across);
    g_array_sort(lines, by_down);

    /* The highest line that is left starts a row, and lends its `down` to the others in it. */
    g_autofree gboolean *placed = g_new0(gboolean, lines->len);
    for (guint first = 0; first < lines->len; first++) {
        for (guint i = first + 1; i < lines->len && !placed[first]; i++) {
            if (!placed[i] && same_row(all[first].views[0], all[i].views[0])) {
                all[i].down = all[first].down;
                placed[i] = TRUE;
            }
        }
    }
    g_array_sort(lines, by_across);
    g_array_sort(lines, by_down); /* stable */
}
