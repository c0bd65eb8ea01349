#include "ops/picture.h"

#include "runtime/error.h"

#include <math.h>

#define MAX_PIXEL_ASPECT 100.0

static const Layout layouts[] = {
    [OASIS_FORMAT_RGB] = {FALSE, {{0, 0, 3}, {0, 1, 3}, {0, 2, 3}}},
    [OASIS_FORMAT_BGR] = {FALSE, {{0, 2, 3}, {0, 1, 3}, {0, 0, 3}}},
    [OASIS_FORMAT_RGBX] = {FALSE, {{0, 0, 4}, {0, 1, 4}, {0, 2, 4}}},
    [OASIS_FORMAT_BGRX] = {FALSE, {{0, 2, 4}, {0, 1, 4}, {0, 0, 4}}},
    [OASIS_FORMAT_XRGB] = {FALSE, {{0, 1, 4}, {0, 2, 4}, {0, 3, 4}}},
    [OASIS_FORMAT_XBGR] = {FALSE, {{0, 3, 4}, {0, 2, 4}, {0, 1, 4}}},
    [OASIS_FORMAT_GRAY8] = {FALSE, {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}},
    [OASIS_FORMAT_I420] = {TRUE, {{0, 0, 1}, {1, 0, 1, 1, 1}, {2, 0, 1, 1, 1}}},
    [OASIS_FORMAT_Y42B] = {TRUE, {{0, 0, 1}, {1, 0, 1, 1, 0}, {2, 0, 1, 1, 0}}},
    [OASIS_FORMAT_Y444] = {TRUE, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}},
    [OASIS_FORMAT_NV12] = {TRUE, {{0, 0, 1}, {1, 0, 2, 1, 1}, {1, 1, 2, 1, 1}}},
    [OASIS_FORMAT_NV21] = {TRUE, {{0, 0, 1}, {1, 1, 2, 1, 1}, {1, 0, 2, 1, 1}}},
    [OASIS_FORMAT_YUY2] = {TRUE, {{0, 0, 2}, {0, 1, 4, 1, 0}, {0, 3, 4, 1, 0}}},
    [OASIS_FORMAT_UYVY] = {TRUE, {{0, 1, 2}, {0, 0, 4, 1, 0}, {0, 2, 4, 1, 0}}},
};

static const Turn turns[] = {
    [OASIS_ORIENTATION_UPRIGHT] = {FALSE, FALSE, FALSE},
    [OASIS_ORIENTATION_TURN_90] = {TRUE, TRUE, FALSE},
    [OASIS_ORIENTATION_TURN_180] = {FALSE, TRUE, TRUE},
    [OASIS_ORIENTATION_TURN_270] = {TRUE, FALSE, TRUE},
    [OASIS_ORIENTATION_MIRROR] = {FALSE, TRUE, FALSE},
    [OASIS_ORIENTATION_FLIP] = {FALSE, FALSE, TRUE},
    [OASIS_ORIENTATION_TRANSPOSE] = {TRUE, FALSE, FALSE},
    [OASIS_ORIENTATION_TRANSVERSE] = {TRUE, TRUE, TRUE},
};

/* The shares of red and of blue in luma. */
static const float luma_shares[][2] = {
    [OASIS_MATRIX_BT601] = {0.299f, 0.114f},
    [OASIS_MATRIX_BT709] = {0.2126f, 0.0722f},
    [OASIS_MATRIX_BT2020] = {0.2627f, 0.0593f},
};

static int row_bytes(const OasisPicture *picture, const Component *component)
{
    return ((picture->width - 1) >> component->shift_x) * component->step + component->offset + 1;
}

static gboolean check_planes(const OasisPicture *picture, GError **error)
{
    for (int i = 0; i < 3; i++) {
        const Component *component = &picture_layout(picture)->components[i];
        int plane = component->plane, stride = picture->strides[plane];
        int needed = row_bytes(picture, component);
        if (!picture->planes[plane])
            return FAIL(error, IMAGE, "plane %d is missing", plane);
        if (stride < needed && stride > -needed)
            return FAIL(error, IMAGE, "the stride of plane %d is %d, too short for %d pixels",
                        plane, stride, picture->width);
    }
    return TRUE;
}

gboolean picture_check(const OasisPicture *picture, GError **error)
{
    if (!picture)
        return FAIL(error, IMAGE, "no picture was given");
    int width = picture->width, height = picture->height;
    if ((guint)picture->format >= G_N_ELEMENTS(layouts))
        return FAIL(error, IMAGE, "unknown pixel format %d", picture->format);
    if ((guint)picture->matrix >= G_N_ELEMENTS(luma_shares))
        return FAIL(error, IMAGE, "unknown colour matrix %d", picture->matrix);
    if ((guint)picture->orientation >= G_N_ELEMENTS(turns))
        return FAIL(error, IMAGE, "unknown orientation %d", picture->orientation);
    if (width < 1 || height < 1)
        return FAIL(error, IMAGE, "%dx%d has no pixels", width, height);
    if (MAX(width, height) > OASIS_MAX_SIDE || width * height > OASIS_MAX_PIXELS)
        return FAIL(error, IMAGE, "%dx%d is past the limit of %d a side and %d pixels", width,
                    height, OASIS_MAX_SIDE, OASIS_MAX_PIXELS);

    double aspect = picture->pixel_aspect;
    if (aspect != 0 && !(aspect >= 1 / MAX_PIXEL_ASPECT && aspect <= MAX_PIXEL_ASPECT))
        return FAIL(error, IMAGE, "a pixel aspect ratio of %g is not plausible", aspect);

    OasisRect area = picture_area(picture);
    if (area.x < 0 || area.y < 0 || area.width < 1 || area.height < 1 ||
        area.x > width - area.width || area.y > height - area.height)
        return FAIL(error, IMAGE, "the crop of %dx%d at %d,%d is not inside %dx%d", area.width,
                    area.height, area.x, area.y, width, height);
    return check_planes(picture, error);
}

const Layout *picture_layout(const OasisPicture *picture)
{
    return &layouts[picture->format];
}

Turn picture_turn(const OasisPicture *picture)
{
    return turns[picture->orientation];
}

OasisRect picture_area(const OasisPicture *picture)
{
    return picture->crop.width ? picture->crop : (OasisRect){0, 0, picture->width, picture->height};
}

double picture_aspect(const OasisPicture *picture)
{
    OasisRect area = picture_area(picture);
    double aspect = (picture->pixel_aspect ? picture->pixel_aspect : 1) * area.width / area.height;
    return picture_turn(picture).transposed ? 1 / aspect : aspect;
}

void picture_colour_matrix(const OasisPicture *picture, float matrix[3][4])
{
    float red = luma_shares[picture->matrix][0], blue = luma_shares[picture->matrix][1];
    float green = 1 - red - blue;
    float black = picture->full_range ? 0 : 16, luma = picture->full_range ? 1 : 255.f / 219;
    float chroma = picture->full_range ? 2 : 2 * 255.f / 224;
    const float from_u[3] = {0, -(1 - blue) * blue / green, 1 - blue};
    const float from_v[3] = {1 - red, -(1 - red) * red / green, 0};

    memset(matrix, 0, sizeof(float[3][4]));
    for (int colour = 0; colour < 3; colour++) {
        float *row = matrix[colour];
        if (picture_layout(picture)->is_yuv) {
            row[0] = luma;
            row[1] = chroma * from_u[colour];
            row[2] = chroma * from_v[colour];
            row[3] = -black * luma - 128 * (row[1] + row[2]);
        } else {
            row[colour] = 1;
        }
    }
}

static void cut_axis(float *low, float *high, int *start, int *length)
{
    const double slack = 0.01; /* 0.1f of 640 is not quite 64 */
    int first = MIN((int)((double)*low * *length + slack), *length - 1);
    int end = CLAMP((int)ceil((double)*high * *length - slack), first + 1, *length);
    *low = (float)first / (float)*length;
    *high = (float)end / (float)*length;
    *start += first;
    *length = end - first;
}

OasisPicture picture_cut(const OasisPicture *picture, OasisBox *box)
{
    OasisPicture cut = *picture;
    cut.crop = picture_area(picture);
    cut_axis(&box->left, &box->right, &cut.crop.x, &cut.crop.width);
    cut_axis(&box->top, &box->bottom, &cut.crop.y, &cut.crop.height);
    return cut;
}

static OasisBox transpose_box(Turn turn, OasisBox box)
{
    return turn.transposed ? (OasisBox){box.top, box.left, box.bottom, box.right} : box;
}

static OasisBox mirror_box(Turn turn, OasisBox box)
{
    if (turn.mirror_x)
        box = (OasisBox){1 - box.right, box.top, 1 - box.left, box.bottom};
    if (turn.mirror_y)
        box = (OasisBox){box.left, 1 - box.bottom, box.right, 1 - box.top};
    return box;
}

OasisBox picture_box_to_upright(const OasisPicture *picture, OasisBox stored)
{
    return mirror_box(picture_turn(picture), transpose_box(picture_turn(picture), stored));
}

OasisBox picture_box_to_stored(const OasisPicture *picture, OasisBox upright)
{
    return transpose_box(picture_turn(picture), mirror_box(picture_turn(picture), upright));
}

OasisPicture *picture_copy(const OasisPicture *picture, GError **error)
{
    int lengths[3] = {0}, rows[3] = {0};
    for (int i = 0; i < 3; i++) {
        const Component *component = &picture_layout(picture)->components[i];
        lengths[component->plane] = MAX(lengths[component->plane], row_bytes(picture, component));
        rows[component->plane] = ((picture->height - 1) >> component->shift_y) + 1;
    }
    gsize size = 0;
    for (int plane = 0; plane < 3; plane++)
        size += (gsize)lengths[plane] * rows[plane];
    guint8 *next = g_try_malloc(size);
    if (!next) {
        error_no_memory(error, size);
        return NULL;
    }

    OasisPicture *copy = g_atomic_rc_box_new(OasisPicture);
    *copy = *picture;
    for (int plane = 0; plane < 3; plane++) {
        copy->planes[plane] = next;
        copy->strides[plane] = lengths[plane];
        for (ptrdiff_t y = 0; y < rows[plane]; y++, next += lengths[plane])
            memcpy(next, picture->planes[plane] + y * picture->strides[plane], lengths[plane]);
    }
    return copy;
}

static void free_pixels(gpointer copy)
{
    g_free((gpointer)((OasisPicture *)copy)->planes[0]);
}

void picture_release(OasisPicture *copy)
{
    g_atomic_rc_box_release_full(copy, free_pixels);
}
