#include "stream/picture/changes.h"

/* Differences are root mean squares, in levels of luma. */
#define LEAST_DIFFERENCE 3.f
#define TIMES_NOISE 2.5f
#define TIMES_TEXTURE 0.2f /* compression and shake show most on edges */
#define MOST_GAIN 1.5f
#define MOST_NOISE 8.f
#define NOISE_QUANTILE 0.4f
#define NOISE_BINS 32

/* Raindrops that meet pass the median for two frames, so a small change must last longer. */
#define LASTING 3
#define BROAD 7 /* of the nine cells round one */

#define STEADY 0.4f /* of its difference: the most that a cell still moves from frame to frame */

#define FIRST_PATIENCE 0.2f /* seconds */
#define MOST_PATIENCE 30.f
#define PATIENCE_GROWTH 2.f
#define PATIENCE_HALF_LIFE 60.f
#define CLOCK_CELLS 16
#define CLOCK_GROWTH 12.f
#define CLOCK_REACH 3 /* cells, to the digits beside it */
#define TIMES_DISMISSED 2.f

struct Cell {
    float difference;
    float dismissed; /* the most that has been ignored here */
    float patience;
    double ignored_until, explained_until;
    int frames, frames_before; /* for which it or a neighbour has differed */
    bool differs, is_steady, is_found;
};

typedef struct {
    int left, top, right, bottom;
} Span;

/* The cells that `box` reaches into by more than `inset` of a cell. */
static Span cells_under(const Changes *changes, OasisBox box, float inset)
{
    OasisBox at = box_within((OasisBox){0, 0, (float)changes->across, (float)changes->down},
                             box_clipped(box_relative(changes->view, box), WHOLE_BOX));
    return (Span){(int)(at.left + inset), (int)(at.top + inset), (int)ceilf(at.right - inset),
                  (int)ceilf(at.bottom - inset)};
}

static Span around(const Changes *changes, int x, int y, int across, int down)
{
    return (Span){MAX(x - across, 0), MAX(y - down, 0), MIN(x + across + 1, changes->across),
                  MIN(y + down + 1, changes->down)};
}

#define EACH_CELL(x, y, span)                                                                      \
    for (int(y) = (span).top; (y) < (span).bottom; (y)++)                                          \
        for (int(x) = (span).left; (x) < (span).right; (x)++)

static Cell *cell_at(const Changes *changes, int x, int y)
{
    return &changes->cells[y * changes->across + x];
}

void changes_accept(Changes *changes, const Thumbnail *thumbnail, OasisBox part)
{
    int width = thumbnail->width, across = width / CELL, down = thumbnail->height / CELL;
    if (across != changes->across || down != changes->down ||
        !box_equal(changes->view, thumbnail->view)) {
        changes_clear(changes);
        *changes = (Changes){across,
                             down,
                             thumbnail->view,
                             g_memdup2(thumbnail->steady, (gsize)width * thumbnail->height),
                             g_new0(Cell, across * down),
                             MOST_NOISE};
    }
    Span span = cells_under(changes, part, 0.5f);
    for (int y = span.top * CELL; y < span.bottom * CELL && span.left < span.right; y++)
        memcpy(changes->baseline + y * width + span.left * CELL,
               thumbnail->steady + y * width + span.left * CELL,
               (gsize)(span.right - span.left) * CELL);
    EACH_CELL(x, y, span)
    {
        Cell *cell = cell_at(changes, x, y);
        cell->differs = cell->is_found = false;
        cell->frames = 0;
    }
}

/* What is left between two cells once the old one's brightness and contrast are matched. */
static float compare(const guint8 *now, const guint8 *before, int width, float *texture)
{
    gint16 a[CELL * CELL], b[CELL * CELL];
    guint8 packed[2][CELL * CELL];
    for (int y = 0; y < CELL; y++) {
        memcpy(packed[0] + y * CELL, now + y * width, CELL);
        memcpy(packed[1] + y * CELL, before + y * width, CELL);
    }
    for (int i = 0; i < CELL * CELL; i++)
        a[i] = packed[0][i], b[i] = packed[1][i];
    int sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;
    for (int i = 0; i < CELL * CELL; i++)
        sum_a += a[i], sum_b += b[i], aa += a[i] * a[i], bb += b[i] * b[i], ab += a[i] * b[i];

    const int count = CELL * CELL;
    float new = (float)(count * aa - sum_a * sum_a), old = (float)(count * bb - sum_b * sum_b);
    float shared = (float)(count * ab - sum_a * sum_b);
    float gain = CLAMP(shared / (old + 1), 1 / MOST_GAIN, MOST_GAIN);
    *texture = sqrtf(MIN(new, old)) / (float)count;
    return sqrtf(MAX(new - 2 * gain * shared + gain * gain * old, 0)) / (float)count;
}

/* It may only creep up, since a change of the whole picture would pass for noise. */
static void learn_noise(Changes *changes, const int *histogram)
{
    int bin = 0;
    for (int left = (int)(NOISE_QUANTILE * (float)(changes->across * changes->down));
         (left -= histogram[bin]) > 0;)
        bin++;
    changes->noise = MIN((float)bin * MOST_NOISE / NOISE_BINS, changes->noise + 0.25f);
}

static int longest_near(const Changes *changes, int index)
{
    Span near = around(changes, index % changes->across, index / changes->across, 1, 1);
    int longest = 0;
    EACH_CELL(x, y, near)
    longest = MAX(longest, cell_at(changes, x, y)->frames_before);
    return longest;
}

void changes_measure(Changes *changes, const Thumbnail *thumbnail)
{
    int width = thumbnail->width, count = changes->across * changes->down;
    int histogram[NOISE_BINS + 1] = {0};
    g_autofree float *textures = g_new(float, count);
    for (int i = 0; i < count; i++) {
        Cell *cell = &changes->cells[i];
        int corner = (i / changes->across * width + i % changes->across) * CELL;
        float difference =
            compare(thumbnail->steady + corner, changes->baseline + corner, width, &textures[i]);
        float unused;
        cell->is_steady = difference > LEAST_DIFFERENCE &&
                          compare(thumbnail->luma + corner, thumbnail->earlier[1] + corner, width,
                                  &unused) <= STEADY * difference;
        cell->difference = difference;
        histogram[(int)(MIN(difference, MOST_NOISE) * NOISE_BINS / MOST_NOISE)]++;
    }
    learn_noise(changes, histogram);
    float bar = MAX(LEAST_DIFFERENCE, TIMES_NOISE * changes->noise);
    for (int i = 0; i < count; i++) {
        Cell *cell = &changes->cells[i];
        cell->differs = cell->difference > bar + TIMES_TEXTURE * textures[i];
        cell->frames_before = cell->frames;
    }
    for (int i = 0; i < count; i++)
        changes->cells[i].frames = !changes->cells[i].differs ? 0
                                   : thumbnail->is_slow
                                       ? LASTING
                                       : MIN(longest_near(changes, i) + 1, LASTING);
}

static int count_differing(const Changes *changes, Span span)
{
    int count = 0;
    EACH_CELL(x, y, span)
    count += cell_at(changes, x, y)->differs;
    return count;
}

float changes_share(const Changes *changes, OasisBox box)
{
    Span span = cells_under(changes, box, 0);
    int all = (span.right - span.left) * (span.bottom - span.top);
    return all > 0 ? (float)count_differing(changes, span) / (float)all : 0;
}

static bool calls_for_a_look(const Changes *changes, int x, int y, double now)
{
    const Cell *cell = cell_at(changes, x, y);
    return cell->differs && now >= cell->explained_until &&
           (now >= cell->ignored_until || cell->difference > TIMES_DISMISSED * cell->dismissed) &&
           (cell->frames == LASTING ||
            count_differing(changes, around(changes, x, y, 1, 1)) >= BROAD);
}

/* Takes the cells that hang together with one, across gaps of a cell, out of `left`. */
static OasisBox take_patch(const Changes *changes, bool *left, int first)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(int));
    OasisBox bounds = {G_MAXFLOAT, G_MAXFLOAT, 0, 0};
    left[first] = false;
    g_array_append_val(queue, first);
    for (guint next = 0; next < queue->len; next++) {
        int index = g_array_index(queue, int, next);
        int column = index % changes->across, row = index / changes->across;
        bounds = box_union(
            bounds, (OasisBox){(float)column, (float)row, (float)column + 1, (float)row + 1});
        Span near = around(changes, column, row, 2, 2);
        EACH_CELL(x, y, near)
        {
            int other = y * changes->across + x;
            if (left[other])
                g_array_append_val(queue, other);
            left[other] = false;
        }
    }
    OasisBox grid = {0, 0, (float)changes->across, (float)changes->down};
    return box_within(changes->view, box_relative(grid, bounds));
}

GArray *changes_find(Changes *changes, OasisBox part, double now)
{
    int count = changes->across * changes->down;
    g_autofree bool *left = g_new0(bool, count);
    Span span = cells_under(changes, part, 0.5f);
    EACH_CELL(x, y, span)
    left[y * changes->across + x] = cell_at(changes, x, y)->is_found =
        calls_for_a_look(changes, x, y, now);
    GArray *patches = g_array_new(FALSE, FALSE, sizeof(OasisBox));
    for (int i = 0; i < count; i++) {
        if (left[i]) {
            OasisBox patch = take_patch(changes, left, i);
            g_array_append_val(patches, patch);
        }
    }
    return patches;
}

void changes_explain(Changes *changes, OasisBox box, double until)
{
    Span span = cells_under(changes, box, 0);
    EACH_CELL(x, y, span)
    cell_at(changes, x, y)->explained_until = until;
}

static void grow_patience(Cell *cell, float growth, double now)
{
    if (now < cell->ignored_until)
        return;
    float kept = exp2f((float)(cell->ignored_until - now) / PATIENCE_HALF_LIFE);
    float last = MAX(cell->patience * kept, FIRST_PATIENCE / PATIENCE_GROWTH);
    cell->patience = MIN(last * growth, MOST_PATIENCE);
    cell->dismissed *= kept;
    cell->ignored_until = now + cell->patience;
}

void changes_dismiss(Changes *changes, OasisBox part, double now, gboolean clocks_only)
{
    Span span = cells_under(changes, part, 0.5f);
    int found = 0, steady = 0;
    EACH_CELL(x, y, span)
    {
        const Cell *cell = cell_at(changes, x, y);
        found += cell->is_found;
        steady += cell->is_found && cell->is_steady;
    }
    gboolean is_clock = found <= CLOCK_CELLS && steady == found;
    if (clocks_only && !is_clock)
        return;
    EACH_CELL(x, y, span)
    {
        const Cell *cell = cell_at(changes, x, y);
        Span near =
            cell->is_found ? around(changes, x, y, is_clock ? CLOCK_REACH : 1, 1) : (Span){};
        EACH_CELL(u, v, near)
        {
            Cell *other = cell_at(changes, u, v);
            grow_patience(other, is_clock ? CLOCK_GROWTH : PATIENCE_GROWTH, now);
            other->dismissed = MAX(other->dismissed, cell->difference);
        }
    }
}

void changes_heed(Changes *changes, OasisBox box)
{
    Span span = cells_under(changes, box, 0);
    EACH_CELL(x, y, span)
    {
        Cell *cell = cell_at(changes, x, y);
        cell->patience = cell->dismissed = 0;
        cell->ignored_until = 0;
    }
}

void changes_clear(Changes *changes)
{
    g_free(changes->baseline);
    g_free(changes->cells);
    *changes = (Changes){0};
}
