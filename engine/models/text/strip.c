#include "models/text/strip.h"

#include "models/text/ctc.h"

#include <math.h>

#define EDGE_ROWS 3
#define DEVIATION 44.0f

/* A level is sampled at no more than twice this spacing, so that little aliases. */
#define FINEST_SPACING 0.8f

static float row_spacing(const Cut *cut, float height)
{
    return height * (1 + 2 * cut->margin) / STRIP_HEIGHT;
}

static float first_u(const Cut *cut)
{
    return cut->curve->start - cut->ends * curve_at(cut->curve, cut->curve->start).height;
}

static float column_step(const Cut *cut, const CurvePoint *point)
{
    return row_spacing(cut, point->height) * point->pace / cut->stretch;
}

int strip_frames(const Cut *cut)
{
    float end = cut->curve->end + cut->ends * curve_at(cut->curve, cut->curve->end).height;
    int columns = 0;
    for (float u = first_u(cut); u < end && columns < MAX_FRAMES * FRAME_WIDTH; columns++) {
        CurvePoint point = curve_at(cut->curve, u);
        u += column_step(cut, &point);
    }
    return MAX((columns + FRAME_WIDTH / 2) / FRAME_WIDTH, 2);
}

/* Bilinear, with pixel centres at whole numbers. The edge goes on for ever. */
static guint8 sample(const Tensor *grey, float x, float y)
{
    int fine_x = (int)(CLAMP(x, 0, (float)(grey->width - 1)) * 256), right = fine_x & 255;
    int fine_y = (int)(CLAMP(y, 0, (float)(grey->height - 1)) * 256), down = fine_y & 255;
    const guint8 *upper = grey->data + (fine_y >> 8) * grey->row_step + (fine_x >> 8);
    const guint8 *lower = down ? upper + grey->row_step : upper;
    int above = upper[0] * (256 - right) + upper[right > 0] * right;
    int below = lower[0] * (256 - right) + lower[right > 0] * right;
    return (guint8)((above * (256 - down) + below * down + (1 << 15)) >> 16);
}

/* As normalised() in weights/training/text/strips.py. */
static void normalise(const Tensor *strip)
{
    double sum = 0, squares = 0, edges = 0;
    for (int y = 0; y < STRIP_HEIGHT; y++) {
        const guint8 *row = tensor_at(strip, 0, y);
        int row_sum = 0, row_squares = 0;
        for (int x = 0; x < strip->width; x++) {
            row_sum += row[x];
            row_squares += row[x] * row[x];
        }
        sum += row_sum;
        squares += row_squares;
        edges += y < EDGE_ROWS || y >= STRIP_HEIGHT - EDGE_ROWS ? row_sum : 0;
    }
    double count = (double)strip->width * STRIP_HEIGHT, mean = sum / count;
    double gain = DEVIATION / (sqrt(MAX(squares / count - mean * mean, 0)) + 2);
    if (edges > mean * strip->width * 2 * EDGE_ROWS)
        gain = -gain;

    guint8 table[256];
    for (int grey = 0; grey < 256; grey++)
        table[grey] = (guint8)CLAMP((grey - mean) * gain + 128.5, 1, 255);
    for (int y = 0; y < STRIP_HEIGHT; y++) {
        guint8 *row = tensor_at(strip, 0, y);
        for (int x = 0; x < strip->width; x++)
            row[x] = table[row[x]];
    }
}

void strip_cut(const Pyramid *pyramid, const Cut *cut, const Tensor *strip)
{
    int level = ilogbf(row_spacing(cut, cut->curve->height) / FINEST_SPACING);
    level = CLAMP(level, 0, pyramid->n_levels - 1);
    Tensor grey = pyramid->levels[level];
    float shrink = ldexpf(1, -level), u = first_u(cut);
    for (int x = 0; x < strip->width; x++) {
        CurvePoint point = curve_at(cut->curve, u);
        float spacing = row_spacing(cut, point.height);
        guint8 *column = tensor_at(strip, x, 0);
        for (int y = 0; y < STRIP_HEIGHT; y++) {
            float down = ((float)y - (STRIP_HEIGHT - 1) / 2.0f) * spacing;
            column[y * strip->row_step] =
                sample(&grey, (point.x - down * point.sin) * shrink - 0.5f,
                       (point.y + down * point.cos) * shrink - 0.5f);
        }
        u += column_step(cut, &point);
    }
    normalise(strip);
}
