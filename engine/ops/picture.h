/* The caller's pixels: where their components lie, and which way is up. */
#pragma once

#include <oasis/oasis.h>

typedef struct {
    int plane;
    int offset, step;     /* bytes to the first sample of a row, and from one to the next */
    int shift_x, shift_y; /* subsampling */
} Component;

typedef struct {
    gboolean is_yuv;
    Component components[3]; /* R, G, B or Y, U, V */
} Layout;

/* Upright x and y are stored y and x if `transposed`, and each runs backwards if mirrored. */
typedef struct {
    gboolean transposed, mirror_x, mirror_y;
} Turn;

gboolean picture_check(const OasisPicture *picture, GError **error);

/* The rest take a picture that has passed the check. */

const Layout *picture_layout(const OasisPicture *picture);
Turn picture_turn(const OasisPicture *picture);
OasisRect picture_area(const OasisPicture *picture);

/* Width over height, as the picture is meant to be seen. */
double picture_aspect(const OasisPicture *picture);

/* RGB = matrix . (components, 1), on the scale 0 to 255. */
void picture_colour_matrix(const OasisPicture *picture, float matrix[3][4]);

/* The picture cropped to the whole pixels that `box` touches. `box` is then set to those. */
OasisPicture picture_cut(const OasisPicture *picture, OasisBox *box);

OasisBox picture_box_to_upright(const OasisPicture *picture, OasisBox stored);
OasisBox picture_box_to_stored(const OasisPicture *picture, OasisBox upright);

/* With pixels of its own. It is a GAtomicRcBox, to be given to picture_release(). */
OasisPicture *picture_copy(const OasisPicture *picture, GError **error);
void picture_release(OasisPicture *copy);

/* Of a pixel that is R, G, B and 0. */
static inline guint8 picture_luma(guint32 pixel)
{
    guint16 red = pixel & 255, green = pixel >> 8 & 255, blue = pixel >> 16;
    return (guint16)(77 * red + 150 * green + 29 * blue + 128) >> 8;
}
