/* Where a line of text runs. Lengths are in pixels of the pyramid's first level. */
#pragma once

#include <oasis/oasis.h>

/* What one of the finder's cells says of the line that runs through it. */
typedef struct {
    float x, y, height, angle, score;
} Mark;

/* The middle of the line is v = slope u + bend u², on axes that are turned about (x, y). */
typedef struct {
    float x, y, cos, sin;
    float slope, bend;
    float height, taper; /* the letters are height + taper u high */
    float start, end;    /* of u */
    float score;         /* the mean of its marks' */
    int level;           /* of the pyramid, where it was found */
    OasisBox bounds;     /* in pixels */
} Curve;

typedef struct {
    float x, y;
    float cos, sin; /* the direction of writing */
    float height;
    float pace; /* how much u grows for each pixel along the curve */
} CurvePoint;

/* `reach` is how far the line goes on past its outermost marks. */
Curve curve_fit(const Mark *marks, int count, float reach, int level);

CurvePoint curve_at(const Curve *curve, float u);

/* How much of the length of `curve` lies on the letters of `other`, from 0 to 1. */
float curve_share_on(const Curve *curve, const Curve *other);
