#include "stream/picture/camera.h"

#define KEY_SECONDS 1
#define KEY_PIXELS 16
#define KEY_LEVELS 2 /* of brightness; more, and a shift along a gradient would fit best */

/* A difference counts up to this, so that what moves by itself has little say. */
#define WORST 16
#define CLOSE_FIT 2.5f
#define CLEARLY_BETTER 0.75f
#define FINE_ROWS 5
#define COARSE_ROWS 15
#define COARSE_STEP 3
#define REACH 24

#define TILES 4 /* a side */
#define CUT_CHANGE 6
#define CUT_CORRELATION 0.6

/* The mean difference in `part` between the frame and the key, shifted. */
static float misfit_in(const Camera *camera, const Thumbnail *thumbnail, Shift shift,
                       OasisRect part, int row_step)
{
    int width = thumbnail->width;
    int left = MAX(part.x, shift.x), right = MIN(part.x + part.width, width + shift.x);
    int top = MAX(part.y, shift.y), bottom = MIN(part.y + part.height, thumbnail->height + shift.y);
    int length = right - left, total = 0, count = 0;
    if (2 * length < part.width || 2 * (bottom - top) < part.height)
        return WORST;
    for (int y = top; y < bottom; y += row_step, count += length) {
        const guint8 *now = thumbnail->luma + y * width + left;
        const guint8 *key = camera->key + (y - shift.y) * width + left - shift.x;
        guint16 sum = 0;
        for (int x = 0; x < length; x++) {
            guint8 difference = MAX(now[x], key[x]) - MIN(now[x], key[x]);
            sum += MIN(difference, (guint8)WORST);
        }
        total += sum;
    }
    return (float)total / (float)count;
}

typedef struct {
    const Camera *camera;
    const Thumbnail *thumbnail;
    int row_step;
    Shift best;
    float misfit;
} Search;

static gboolean try(Search *search, Shift shift)
{
    OasisRect all = {0, 0, search->thumbnail->width, search->thumbnail->height};
    float misfit = misfit_in(search->camera, search->thumbnail, shift, all, search->row_step);
    if (misfit >= search->misfit)
        return FALSE;
    search->best = shift;
    search->misfit = misfit;
    return TRUE;
}

static gboolean try_around(Search *search, Shift centre, int reach, int step)
{
    gboolean improved = FALSE;
    for (int y = -reach; y <= reach; y += step)
        for (int x = -reach; x <= reach; x += step)
            improved |= try(search, (Shift){centre.x + x, centre.y + y});
    return improved;
}

static void descend(Search *search)
{
    for (int steps = 0; steps < REACH && try_around(search, search->best, 1, 1);)
        steps++;
}

/* One large thing that moves before a plain wall fits a shift too, but only where it is. */
static gboolean holds_widely(const Camera *camera, const Thumbnail *thumbnail, Shift shift)
{
    int width = thumbnail->width / TILES, height = thumbnail->height / TILES, better = 0;
    for (int i = 0; i < TILES * TILES; i++) {
        OasisRect tile = {i % TILES * width, i / TILES * height, width, height};
        better += misfit_in(camera, thumbnail, shift, tile, FINE_ROWS) <
                  CLEARLY_BETTER * misfit_in(camera, thumbnail, camera->offset, tile, FINE_ROWS);
    }
    return 2 * better >= TILES * TILES;
}

static Shift find_offset(const Camera *camera, const Thumbnail *thumbnail)
{
    Shift last = camera->offset;
    Search fine = {camera, thumbnail, FINE_ROWS, last, G_MAXFLOAT};
    try(&fine, last);
    try(&fine, (Shift){last.x + camera->pace.x, last.y + camera->pace.y});
    descend(&fine);
    if (fine.misfit > CLOSE_FIT) {
        Search coarse = {camera, thumbnail, COARSE_ROWS, last, G_MAXFLOAT};
        try_around(&coarse, last, REACH, COARSE_STEP);
        if (try_around(&fine, coarse.best, 1, 1))
            descend(&fine);
    }
    gboolean differs = fine.best.x != last.x || fine.best.y != last.y;
    return differs && holds_widely(camera, thumbnail, fine.best) ? fine.best : last;
}

static void measure_blocks(const Thumbnail *thumbnail, float *blocks)
{
    int width = thumbnail->width / CAMERA_BLOCKS, height = thumbnail->height / CAMERA_BLOCKS;
    for (int i = 0; i < CAMERA_BLOCKS * CAMERA_BLOCKS; i++) {
        const guint8 *corner = thumbnail->luma + i / CAMERA_BLOCKS * height * thumbnail->width +
                               i % CAMERA_BLOCKS * width;
        int sum = 0, count = 0;
        for (int y = 0; y < height; y += 2, count += width)
            for (int x = 0; x < width; x++)
                sum += corner[y * thumbnail->width + x];
        blocks[i] = (float)sum / (float)count;
    }
}

/* Most of the picture differs, and not just in its brightness. */
static gboolean is_another_scene(const float *before, const float *now)
{
    const int count = CAMERA_BLOCKS * CAMERA_BLOCKS;
    double a = 0, b = 0, aa = 0, bb = 0, ab = 0;
    int changed = 0;
    for (int i = 0; i < count; i++) {
        double x = before[i], y = now[i];
        a += x, b += y, aa += x * x, bb += y * y, ab += x * y;
        changed += fabs(x - y) > CUT_CHANGE;
    }
    double spreads = (count * aa - a * a) * (count * bb - b * b);
    return 2 * changed > count && count * ab - a * b <= CUT_CORRELATION * sqrt(MAX(spreads, 0)) + 1;
}

static void take_key(Camera *camera, const Thumbnail *thumbnail)
{
    g_free(camera->key);
    camera->key = g_memdup2(thumbnail->luma, (gsize)thumbnail->width * thumbnail->height);
    camera->key_age = 0;
    camera->key_brightness = thumbnail->brightness;
    camera->offset = (Shift){0};
}

void camera_restart(Camera *camera, const Thumbnail *thumbnail)
{
    take_key(camera, thumbnail);
    measure_blocks(thumbnail, camera->blocks);
    camera->pace = (Shift){0};
    camera->has_moved = FALSE;
    camera->has_cut = TRUE;
}

void camera_follow(Camera *camera, const Thumbnail *thumbnail, double step)
{
    Shift offset = find_offset(camera, thumbnail);
    camera->pace = (Shift){offset.x - camera->offset.x, offset.y - camera->offset.y};
    camera->offset = offset;
    camera->drift.x += (float)camera->pace.x / thumbnail->scale.x;
    camera->drift.y += (float)camera->pace.y / thumbnail->scale.y;
    camera->has_moved = camera->pace.x || camera->pace.y;

    float blocks[G_N_ELEMENTS(camera->blocks)];
    measure_blocks(thumbnail, blocks);
    OasisRect all = {0, 0, thumbnail->width, thumbnail->height};
    gboolean lines_up =
        camera->has_moved && misfit_in(camera, thumbnail, offset, all, FINE_ROWS) < WORST / 2.f;
    camera->has_cut = !lines_up && is_another_scene(camera->blocks, blocks);
    memcpy(camera->blocks, blocks, sizeof blocks);

    camera->key_age += step;
    if (camera->has_cut || camera->key_age >= KEY_SECONDS ||
        fabsf(thumbnail->brightness - camera->key_brightness) > KEY_LEVELS ||
        MAX(abs(offset.x), abs(offset.y)) >= KEY_PIXELS)
        take_key(camera, thumbnail);
}

void camera_clear(Camera *camera)
{
    g_clear_pointer(&camera->key, g_free);
}
