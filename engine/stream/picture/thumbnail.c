#include "stream/picture/thumbnail.h"

#include "ops/resize.h"

/* Large pictures get more pixels, so that a distant person still covers a cell. */
#define USUAL_AREA (384 * 288)
#define LARGEST_AREA (640 * 360)
#define SOURCE_PIXELS_EACH 14
#define LEAST_CELLS 4
#define MOST_CELLS 256

#define BYTES_EACH 9
#define SLOWEST_STEADIED 0.3 /* seconds a frame; beyond it, a passer-by would go like rain */
#define LEVELS_A_SECOND 20

static int whole_cells(double pixels)
{
    long cells = lrint(pixels / CELL);
    return CELL * (int)CLAMP(cells, LEAST_CELLS, MOST_CELLS);
}

static gsize pixels_of(const Thumbnail *thumbnail)
{
    return (gsize)thumbnail->width * thumbnail->height;
}

static void point_into(Thumbnail *thumbnail, guint8 *block)
{
    thumbnail->colours = block;
    thumbnail->luma = block + 4 * pixels_of(thumbnail);
    thumbnail->background = thumbnail->luma + pixels_of(thumbnail);
    thumbnail->steady = thumbnail->background + pixels_of(thumbnail);
    thumbnail->earlier[0] = thumbnail->steady + pixels_of(thumbnail);
    thumbnail->earlier[1] = thumbnail->earlier[0] + pixels_of(thumbnail);
}

static void find_luma(Thumbnail *thumbnail)
{
    const guint32 *restrict from = (guint32 *)thumbnail->colours;
    guint8 *restrict to = thumbnail->luma;
    gsize count = pixels_of(thumbnail);
    guint total = 0;
    for (gsize i = 0; i < count; i++)
        to[i] = picture_luma(from[i]);
    for (gsize i = 0; i < count; i++)
        total += to[i];
    thumbnail->brightness = MAX((float)total / (float)count, 1);
}

gboolean thumbnail_take(Thumbnail *thumbnail, const Kernels *kernels, const OasisPicture *picture,
                        OasisBox view, Arena *scratch, gboolean *is_reshaped, GError **error)
{
    OasisPicture cut = picture_cut(picture, &view);
    cut.orientation = OASIS_ORIENTATION_UPRIGHT;
    double source = (double)cut.crop.width * cut.crop.height, aspect = picture_aspect(&cut);
    double area = MIN(source, CLAMP(source / SOURCE_PIXELS_EACH, USUAL_AREA, LARGEST_AREA));
    int width = whole_cells(sqrt(area * aspect)), height = whole_cells(sqrt(area / aspect));

    *is_reshaped = width != thumbnail->width || height != thumbnail->height ||
                   !box_equal(view, thumbnail->view);
    if (*is_reshaped) {
        thumbnail_clear(thumbnail);
        *thumbnail =
            (Thumbnail){width,
                        height,
                        view,
                        {(float)width / box_width(view), (float)height / box_height(view)}};
        point_into(thumbnail, g_malloc0(BYTES_EACH * pixels_of(thumbnail)));
    }
    Tensor colours = tensor_bytes(thumbnail->colours, width, height, 4, 0);
    if (!resize_picture(&(Compute){NULL, kernels}, &cut, scratch, &colours, error))
        return FALSE;
    find_luma(thumbnail);
    return TRUE;
}

static void steady_by_median(Thumbnail *thumbnail)
{
    const guint8 *restrict luma = thumbnail->luma;
    guint8 *restrict last = thumbnail->earlier[0], *restrict before = thumbnail->earlier[1];
    guint8 *restrict steady = thumbnail->steady;
    for (gsize i = 0, count = pixels_of(thumbnail); i < count; i++) {
        guint8 low = MIN(last[i], before[i]), high = MAX(last[i], before[i]);
        guint8 capped = MIN(luma[i], high);
        steady[i] = MAX(capped, low);
        before[i] = last[i];
        last[i] = luma[i];
    }
}

static void steady_as_it_is(Thumbnail *thumbnail)
{
    guint8 *planes[] = {thumbnail->steady, thumbnail->earlier[0], thumbnail->earlier[1]};
    for (gsize i = 0; i < G_N_ELEMENTS(planes); i++)
        memcpy(planes[i], thumbnail->luma, pixels_of(thumbnail));
}

/* Steps of a bounded size make it a running median. */
void thumbnail_learn(Thumbnail *thumbnail, double step)
{
    guint8 most = (guint8)CLAMP(step * LEVELS_A_SECOND + 0.5, 1, 16);
    const guint8 *restrict luma = thumbnail->luma;
    guint8 *restrict background = thumbnail->background;
    for (gsize i = 0, count = pixels_of(thumbnail); i < count; i++) {
        guint8 lower = MIN(luma[i], background[i]);
        guint8 up = luma[i] - lower, down = background[i] - lower;
        background[i] += MIN(up, most) - MIN(down, most);
    }
    thumbnail->is_slow = step > SLOWEST_STEADIED;
    (thumbnail->is_slow ? steady_as_it_is : steady_by_median)(thumbnail);
}

void thumbnail_forget(Thumbnail *thumbnail)
{
    memcpy(thumbnail->background, thumbnail->luma, pixels_of(thumbnail));
    steady_as_it_is(thumbnail);
}

Thumbnail thumbnail_copy(const Thumbnail *thumbnail)
{
    Thumbnail copy = *thumbnail;
    gsize pixels = pixels_of(thumbnail);
    copy.colours = g_memdup2(thumbnail->colours, thumbnail->steady - thumbnail->colours);
    copy.luma = copy.colours + 4 * pixels;
    copy.background = copy.luma + pixels;
    copy.steady = copy.earlier[0] = copy.earlier[1] = NULL;
    return copy;
}

void thumbnail_clear(Thumbnail *thumbnail)
{
    g_free(thumbnail->colours);
    *thumbnail = (Thumbnail){0};
}
