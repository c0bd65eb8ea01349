#include "models/text/pyramid.h"

#include <math.h>

/* Twice a 4K frame. Larger pictures are scaled down to this, which bounds time and memory. */
#define LARGEST_AREA (1 << 24)
#define SMALLEST_SIDE 12
#define TASK_ROWS 16

static void lay_out(Arena *arena, gpointer data)
{
    Pyramid *pyramid = data;
    for (int i = -1; i < pyramid->n_levels; i++) {
        Tensor *level = i < 0 ? &pyramid->colour : &pyramid->levels[i];
        level->data = arena_take(arena, level->height * level->row_step);
    }
}

static Tensor unplaced(int width, int height, int channels)
{
    return (Tensor){NULL, width, height, channels, channels, (ptrdiff_t)width * channels};
}

static void plan_levels(Pyramid *pyramid, const OasisPicture *picture)
{
    OasisRect area = picture_area(picture);
    double aspect = picture_aspect(picture);
    double rows = picture_turn(picture).transposed ? area.width : area.height;
    double columns = (double)area.width * area.height / rows;
    rows = MAX(rows, columns / aspect); /* oblong pixels are stretched, never squeezed */
    rows = MIN(rows, MIN(sqrt(LARGEST_AREA / aspect), OASIS_MAX_SIDE / MAX(aspect, 1)));

    int width = MAX((int)lrint(rows * aspect), 1), height = MAX((int)lrint(rows), 1);
    pyramid->colour = unplaced(width, height, 4);
    pyramid->n_levels = 0;
    do {
        pyramid->levels[pyramid->n_levels++] = unplaced(width, height, 1);
        width /= 2;
        height /= 2;
    } while (MIN(width, height) >= SMALLEST_SIDE && pyramid->n_levels < MAX_LEVELS);
}

static void grey_rows(gconstpointer data, int task, int thread)
{
    const Pyramid *pyramid = data;
    const Tensor *grey = &pyramid->levels[0];
    const guint32 *restrict from = tensor_at(&pyramid->colour, 0, task * TASK_ROWS);
    guint8 *restrict to = tensor_at(grey, 0, task * TASK_ROWS);
    int count = MIN(TASK_ROWS, grey->height - task * TASK_ROWS) * grey->width;
    for (int i = 0; i < count; i++)
        to[i] = picture_luma(from[i]);
}

/* `data` is a level, which follows the one that it is made from. */
static void halve_rows(gconstpointer data, int task, int thread)
{
    const Tensor *half = data, *whole = half - 1;
    int width = half->width;
    for (int y = task * TASK_ROWS; y < MIN((task + 1) * TASK_ROWS, half->height); y++) {
        const guint8 *upper = tensor_at(whole, 0, 2 * y), *lower = upper + whole->row_step;
        guint8 *restrict to = tensor_at(half, 0, y);
        for (int x = 0; x < width; x++)
            to[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2;
    }
}

gboolean pyramid_build(Pyramid *pyramid, const Compute *compute, const OasisPicture *picture,
                       GError **error)
{
    plan_levels(pyramid, picture);
    if (!arena_lay_out(&pyramid->memory, lay_out, pyramid, error) ||
        !resize_picture(compute, picture, &pyramid->scratch, &pyramid->colour, error))
        return FALSE;
    team_for(compute->team, DIVIDE_UP(pyramid->colour.height, TASK_ROWS), grey_rows, pyramid);
    for (Tensor *level = pyramid->levels + 1; level < pyramid->levels + pyramid->n_levels; level++)
        team_for(compute->team, DIVIDE_UP(level->height, TASK_ROWS), halve_rows, level);
    return TRUE;
}

void pyramid_clear(Pyramid *pyramid)
{
    arena_clear(&pyramid->memory);
    arena_clear(&pyramid->scratch);
}
