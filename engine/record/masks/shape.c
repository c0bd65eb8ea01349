#include "record/masks/shape.h"

#define SMALL_SHARE 0.02
#define LARGE_SHARE 0.15
#define ELONGATED 1.6 /* length over breadth */
#define EVEN 1.25
#define ROUND_FILL 0.985 /* of the ellipse with the same moments; a square fills 0.955 */
#define SQUARE_FILL 0.9  /* of the upright box */

ShapeWords shape_describe(const Lattice *lattice, const OasisPicture *picture)
{
    gint64 count = 0, x1 = 0, y1 = 0, xx = 0, yy = 0, xy = 0;
    int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;
    for (int x = 1; x < lattice->width - 1; x++) {
        for (int y = 1; y < lattice->height - 1; y++) {
            if (lattice->values[x][y] > 0) {
                count++, x1 += x, y1 += y, xx += x * x, yy += y * y, xy += x * y;
                left = MIN(left, x), right = MAX(right, x), top = MIN(top, y),
                bottom = MAX(bottom, y);
            }
        }
    }
    if (!count)
        return (ShapeWords){NULL, NULL};

    /* A node's cell, as a share of each axis, and then in true proportions. */
    double n = (double)count;
    double cell_x =
        (lattice->xs[lattice->width - 1] - lattice->xs[0] - 2.0) / (lattice->width - 2) / UNITS;
    double cell_y =
        (lattice->ys[lattice->height - 1] - lattice->ys[0] - 2.0) / (lattice->height - 2) / UNITS;
    double share = n * cell_x * cell_y;
    const char *size = share < SMALL_SHARE ? "small" : share < LARGE_SHARE ? "medium" : "large";
    gboolean transposed = picture_turn(picture).transposed;
    cell_x *= transposed ? 1 / picture_aspect(picture) : picture_aspect(picture);

    double across = ((double)(xx * count - x1 * x1) / (n * n) + 1. / 12) * cell_x * cell_x;
    double down = ((double)(yy * count - y1 * y1) / (n * n) + 1. / 12) * cell_y * cell_y;
    double slant = (double)(xy * count - x1 * y1) / (n * n) * cell_x * cell_y;
    double spread = hypot((across - down) / 2, slant);
    double length = sqrt((across + down) / 2 + spread),
           breadth = sqrt((across + down) / 2 - spread);
    double tallness = sqrt(transposed ? across / down : down / across);

    if (n >= SQUARE_FILL * (right - left + 1) * (bottom - top + 1))
        return (ShapeWords){size, length < EVEN * breadth ? "square" : "rectangular"};
    if (n * cell_x * cell_y >= ROUND_FILL * 4 * G_PI * length * breadth &&
        length < ELONGATED * breadth)
        return (ShapeWords){size, length < EVEN * breadth ? "round" : "oval"};
    if (tallness >= ELONGATED || tallness <= 1 / ELONGATED)
        return (ShapeWords){size, tallness > 1 ? "tall" : "wide"};
    return (ShapeWords){size, length >= ELONGATED * breadth ? "elongated" : "irregular"};
}
