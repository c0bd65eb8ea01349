#include "models/text/contrast.h"

#include <math.h>

#define REACH 2 /* cells to each side */
#define DEVIATION 60.0f
#define NOISE 8.0f /* added to the deviation, so that a plain surface stays plain */

/* Rows are worked on in pieces of this many cells, which fit on the stack. */
#define PIECE 64

typedef struct {
    int sum, squares;
} Moments;

typedef struct {
    const Tensor *grey;
    Tensor *output;
    int columns, rows;
    Moments *cells; /* [rows][columns + 2 REACH], with the outermost repeated */
} Levelling;

static void lay_out(Arena *arena, gpointer data)
{
    Levelling *job = data;
    job->output->data = arena_take(arena, job->output->height * job->output->row_step);
    job->cells = arena_take(arena, (gsize)job->rows * (job->columns + 2 * REACH) * sizeof(Moments));
}

static Moments *cell_row(const Levelling *job, int row)
{
    return job->cells + (gsize)CLAMP(row, 0, job->rows - 1) * (job->columns + 2 * REACH) + REACH;
}

/* Copies a row of cells to the output, with the picture's edge repeated, and measures them. */
static void measure_row(gconstpointer data, int row, int thread)
{
    const Levelling *job = data;
    const Tensor *grey = job->grey, *output = job->output;
    for (int y = row * CELL; y < (row + 1) * CELL; y++) {
        guint8 *to = tensor_at(output, 0, y);
        memcpy(to, tensor_at(grey, 0, MIN(y, grey->height - 1)), grey->width);
        memset(to + grey->width, to[grey->width - 1], output->width - grey->width);
    }
    Moments *restrict cells = cell_row(job, row);
    int columns = job->columns;
    memset(cells, 0, columns * sizeof *cells);
    for (int y = row * CELL; y < (row + 1) * CELL; y++) {
        const guint8 *restrict pixels = tensor_at(output, 0, y);
        for (int column = 0; column < columns; column++, pixels += CELL) {
            for (int x = 0; x < CELL; x++) {
                cells[column].sum += pixels[x];
                cells[column].squares += (guint16)(pixels[x] * pixels[x]);
            }
        }
    }
    for (int i = 1; i <= REACH; i++) {
        cells[-i] = cells[0];
        cells[columns - 1 + i] = cells[columns - 1];
    }
}

static void level_piece(const Levelling *job, int row, int first, int count)
{
    Moments stacked[PIECE + 2 * REACH] = {0};
    for (int near = row - REACH; near <= row + REACH; near++) {
        const Moments *cells = cell_row(job, near) + first - REACH;
        for (int i = 0; i < count + 2 * REACH; i++)
            stacked[i] =
                (Moments){stacked[i].sum + cells[i].sum, stacked[i].squares + cells[i].squares};
    }
    const float share = 1.0f / ((2 * REACH + 1) * (2 * REACH + 1) * CELL * CELL);
    float gains[PIECE * CELL], offsets[PIECE * CELL];
    for (int i = 0; i < count; i++) {
        Moments around = {0};
        for (int near = i; near <= i + 2 * REACH; near++)
            around =
                (Moments){around.sum + stacked[near].sum, around.squares + stacked[near].squares};
        float mean = (float)around.sum * share;
        float gain =
            DEVIATION / (sqrtf(fabsf((float)around.squares * share - mean * mean)) + NOISE);
        for (int x = i * CELL; x < (i + 1) * CELL; x++) {
            gains[x] = gain;
            offsets[x] = 128.5f - mean * gain;
        }
    }
    for (int y = row * CELL; y < (row + 1) * CELL; y++) {
        guint8 *pixels = tensor_at(job->output, first * CELL, y);
        for (int x = 0; x < count * CELL; x++) {
            gint16 value = (gint16)(int)((float)pixels[x] * gains[x] + offsets[x]);
            pixels[x] = (guint8)MIN(MAX(value, 0), 255);
        }
    }
}

static void level_row(gconstpointer data, int row, int thread)
{
    const Levelling *job = data;
    for (int first = 0; first < job->columns; first += PIECE)
        level_piece(job, row, first, MIN(PIECE, job->columns - first));
}

gboolean level_contrast(const Compute *compute, const Tensor *grey, Arena *arena, Tensor *output,
                        GError **error)
{
    Levelling job = {grey, output, DIVIDE_UP(grey->width, CELL), DIVIDE_UP(grey->height, CELL)};
    int width = job.columns * CELL;
    *output = (Tensor){NULL, width, job.rows * CELL, 1, 1, width};
    if (!arena_lay_out(arena, lay_out, &job, error))
        return FALSE;
    team_for(compute->team, job.rows, measure_row, &job);
    team_for(compute->team, job.rows, level_row, &job);
    return TRUE;
}
