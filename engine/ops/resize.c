/* A task makes a band of BLOCK output rows. It blends source rows as raw bytes, whatever they
 * hold, and transposes the band. With the rows in a vector's lanes, picking components apart and
 * blending across are plain loads, so one path serves every format. */
#include "ops/resize.h"

#include <math.h>

/* The band is transposed in pieces that stay in the first-level cache. */
#define PIECE 256

/* One direction of one component, in that component's samples. */
typedef struct {
    double start, length; /* what the output covers */
    int first, end;       /* the samples that may be read */
    int outputs, max_taps;
    Taps *taps;
    float *weights;
} Axis;

typedef struct {
    const Kernels *kernels;
    const OasisPicture *picture;
    const Component *components;
    int threads, width, height; /* of the output, on the stored axes */
    Axis across[3], down[3];
    int first_byte[3], end_byte[3]; /* by plane: the part of a row that is read */
    float matrix[3][4];
    guint8 *origin;
    ptrdiff_t x_step, y_step;
    float *scratch;
    gsize thread_floats;
} Resize;

static Axis axis_new(int start, int length, int shift, int outputs)
{
    Axis axis = {ldexp(start, -shift), ldexp(length, -shift), start >> shift,
                 ((start + length - 1) >> shift) + 1, outputs};
    axis.max_taps = (int)(2 * MAX(axis.length / outputs, 1)) + 2;
    return axis;
}

/* Taps count from the axis's first sample. */
static void axis_fill(Axis *axis)
{
    double scale = axis->length / axis->outputs, radius = MAX(scale, 1), slope = 1 / radius;
    int last_sample = axis->end - axis->first - 1;
    for (int i = 0; i < axis->outputs; i++) {
        double centre = axis->start - axis->first + (i + 0.5) * scale - 0.5;
        centre = MIN(centre, last_sample + 0.5);
        int first = MAX((int)(centre - radius + 1), 0);
        int last = MIN((int)(centre + radius - 1e-6), last_sample);
        float *weights = axis->weights + (gsize)i * axis->max_taps, sum = 0;
        axis->taps[i] = (Taps){first, last - first + 1, weights};
        for (int t = 0; t <= last - first; t++)
            sum += weights[t] = (float)(1 - fabs(first + t - centre) * slope);
        for (int t = 0; t <= last - first; t++)
            weights[t] /= sum;
    }
}

static void lay_out(Arena *arena, gpointer data)
{
    Resize *resize = data;
    for (int i = 0; i < 6; i++) {
        Axis *axis = i < 3 ? &resize->across[i] : &resize->down[i - 3];
        axis->taps = arena_take(arena, axis->outputs * sizeof(Taps));
        axis->weights = arena_take(arena, (gsize)axis->outputs * axis->max_taps * sizeof(float));
    }
    resize->scratch = arena_take(arena, resize->threads * resize->thread_floats * sizeof(float));
}

static ptrdiff_t row_step(const Resize *resize, int plane)
{
    return (ptrdiff_t)resize->picture->strides[plane] * (resize->picture->interlaced ? 2 : 1);
}

/* The hardware does not foresee short runs of so many rows. An integer, since the last piece has no
 * next. */
static void prefetch_piece(guintptr start)
{
    for (int at = 0; at < PIECE; at += CACHE_LINE)
        __builtin_prefetch((const void *)(start + at));
}

/* columns[byte][BLOCK] for the band that starts at `top`. */
static void blend_plane(const Resize *resize, int plane, const Axis *down, int top, float *piece,
                        float *columns)
{
    ptrdiff_t step = row_step(resize, plane);
    const guint8 *rows =
        resize->picture->planes[plane] + down->first * step + resize->first_byte[plane];
    int bytes = resize->end_byte[plane] - resize->first_byte[plane];
    int band_rows = down->taps[MIN(top + BLOCK, resize->height - 1)].first - down->taps[top].first;
    for (int at = 0; at < bytes; at += PIECE) {
        int length = MIN(PIECE, bytes - at);
        for (int row = 0, fetched = down->taps[top].first; row < BLOCK; row++) {
            const Taps *taps = &down->taps[MIN(top + row, resize->height - 1)];
            for (; fetched < taps->first + taps->count; fetched++)
                prefetch_piece((guintptr)rows + fetched * step +
                               (at + PIECE < bytes ? at + PIECE : band_rows * step));
            resize->kernels->blend_rows(piece + row * PIECE, rows + at, step, taps, length);
        }
        resize->kernels->transpose(columns + at * BLOCK, BLOCK, piece, PIECE, BLOCK, length);
    }
}

static void resize_band(gconstpointer data, int band, int thread)
{
    const Resize *resize = data;
    int top = band * BLOCK, width = resize->width, band_size = width * BLOCK;
    float *piece = resize->scratch + thread * resize->thread_floats;
    float *planes[3] = {piece + BLOCK * PIECE, piece + BLOCK * PIECE + band_size,
                        piece + BLOCK * PIECE + 2 * band_size};
    guint32 *pixels = (guint32 *)(planes[2] + band_size);
    float *columns = planes[2] + 2 * band_size;

    for (int i = 0; i < 3; i++) {
        const Component *component = &resize->components[i];
        int plane = component->plane;
        if (i == 0 || plane != component[-1].plane)
            blend_plane(resize, plane, &resize->down[i], top, piece, columns);
        int byte = resize->across[i].first * component->step + component->offset;
        resize->kernels->blend_blocks(planes[i],
                                      columns + (byte - resize->first_byte[plane]) * BLOCK,
                                      component->step, resize->across[i].taps, width);
    }
    resize->kernels->pack_colours(pixels, (const float *const *)planes, resize->matrix, band_size);

    ptrdiff_t x_step = resize->x_step;
    for (int row = 0; row < MIN(BLOCK, resize->height - top); row++) {
        guint8 *to = resize->origin + (top + row) * resize->y_step;
        for (int x = 0; x < width; x++)
            memcpy(to + x * x_step, &pixels[x * BLOCK + row], sizeof *pixels);
    }
}

static void aim(Resize *resize, const Tensor *output)
{
    Turn turn = picture_turn(resize->picture);
    ptrdiff_t right = turn.mirror_x ? -output->pixel_step : output->pixel_step;
    ptrdiff_t down = turn.mirror_y ? -output->row_step : output->row_step;
    resize->origin = tensor_at(output, turn.mirror_x ? output->width - 1 : 0,
                               turn.mirror_y ? output->height - 1 : 0);
    resize->x_step = turn.transposed ? down : right;
    resize->y_step = turn.transposed ? right : down;
    resize->width = turn.transposed ? output->height : output->width;
    resize->height = turn.transposed ? output->width : output->height;
}

static void fill_axes(gconstpointer data, int i, int thread)
{
    Resize *resize = (Resize *)data;
    axis_fill(i % 2 ? &resize->across[i / 2] : &resize->down[i / 2]);
}

gboolean resize_picture(const Compute *compute, const OasisPicture *picture, Arena *scratch,
                        const Tensor *output, GError **error)
{
    Resize resize = {compute->kernels, picture, picture_layout(picture)->components,
                     team_size(compute->team), .first_byte = {G_MAXINT, G_MAXINT, G_MAXINT}};
    aim(&resize, output);
    picture_colour_matrix(picture, resize.matrix);

    OasisRect area = picture_area(picture);
    int longest = 0;
    for (int i = 0; i < 3; i++) {
        const Component *component = &resize.components[i];
        Axis *across = &resize.across[i];
        *across = axis_new(area.x, area.width, component->shift_x, resize.width);
        resize.down[i] = axis_new(area.y, area.height, component->shift_y + !!picture->interlaced,
                                  resize.height);
        int *first = &resize.first_byte[component->plane],
            *end = &resize.end_byte[component->plane];
        *first = MIN(*first, across->first * component->step + component->offset);
        *end = MAX(*end, (across->end - 1) * component->step + component->offset + 1);
        longest = MAX(longest, *end - *first);
    }
    resize.thread_floats = (gsize)BLOCK * (PIECE + 4 * resize.width + longest);
    if (!arena_lay_out(scratch, lay_out, &resize, error))
        return FALSE;

    team_for(compute->team, 6, fill_axes, &resize);
    team_for(compute->team, DIVIDE_UP(resize.height, BLOCK), resize_band, &resize);
    return TRUE;
}
