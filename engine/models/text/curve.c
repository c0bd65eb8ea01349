#include "models/text/curve.h"

#include <math.h>

#define SAMPLES 16

/* Ridge terms, which hold a line straight and even where it is too short to tell. */
#define STIFFNESS 0.1
#define EVENNESS 2.0

static float height_at(const Curve *curve, float u)
{
    return MAX(curve->height + curve->taper * u, 0.4f * curve->height);
}

static float middle_at(const Curve *curve, float u)
{
    return (curve->slope + curve->bend * u) * u;
}

static void to_axes(const Curve *curve, float x, float y, float *u, float *v)
{
    *u = (x - curve->x) * curve->cos + (y - curve->y) * curve->sin;
    *v = (y - curve->y) * curve->cos - (x - curve->x) * curve->sin;
}

CurvePoint curve_at(const Curve *curve, float u)
{
    float v = middle_at(curve, u), rise = curve->slope + 2 * curve->bend * u;
    float pace = 1 / sqrtf(1 + rise * rise);
    return (CurvePoint){curve->x + u * curve->cos - v * curve->sin,
                        curve->y + u * curve->sin + v * curve->cos,
                        (curve->cos - rise * curve->sin) * pace,
                        (curve->sin + rise * curve->cos) * pace,
                        height_at(curve, u),
                        pace};
}

static OasisBox bounds(const Curve *curve)
{
    OasisBox box = {G_MAXFLOAT, G_MAXFLOAT, -G_MAXFLOAT, -G_MAXFLOAT};
    for (int i = 0; i <= SAMPLES; i++) {
        CurvePoint p = curve_at(curve, curve->start + (curve->end - curve->start) * i / SAMPLES);
        float across = fabsf(p.sin) * p.height / 2, down = fabsf(p.cos) * p.height / 2;
        box = (OasisBox){MIN(box.left, p.x - across), MIN(box.top, p.y - down),
                         MAX(box.right, p.x + across), MAX(box.bottom, p.y + down)};
    }
    return box;
}

/* A straight line through the marks' mean, in their mean direction. */
static Curve mean_line(const Mark *marks, int count)
{
    double x = 0, y = 0, height = 0, angle = 0, total = 0;
    for (const Mark *mark = marks; mark < marks + count; mark++) {
        x += mark->score * mark->x;
        y += mark->score * mark->y;
        height += mark->score * mark->height;
        angle += mark->score * mark->angle;
        total += mark->score;
    }
    return (Curve){.x = (float)(x / total),
                   .y = (float)(y / total),
                   .cos = (float)cos(angle / total),
                   .sin = (float)sin(angle / total),
                   .height = (float)(height / total),
                   .start = G_MAXFLOAT,
                   .end = -G_MAXFLOAT,
                   .score = (float)(total / count)};
}

Curve curve_fit(const Mark *marks, int count, float reach, int level)
{
    Curve curve = mean_line(marks, count);
    curve.level = level;

    /* Weighted moments, with t = u in heights. Those of t and of v alone are zero. */
    double t2 = 0, t3 = 0, t4 = 0, tv = 0, t2v = 0, th = 0;
    for (const Mark *mark = marks; mark < marks + count; mark++) {
        float u, v;
        to_axes(&curve, mark->x, mark->y, &u, &v);
        curve.start = MIN(curve.start, u - reach);
        curve.end = MAX(curve.end, u + reach);
        double t = u / curve.height, weighted = t * mark->score / (curve.score * (float)count);
        t2 += weighted * t;
        t3 += weighted * t * t;
        t4 += weighted * t * t * t;
        tv += weighted * v;
        t2v += weighted * t * v;
        th += weighted * (mark->height - curve.height);
    }

    /* Least squares for v = slope t + bend (t² - t2). */
    double a = t2 + STIFFNESS, d = t4 - t2 * t2 + STIFFNESS, determinant = a * d - t3 * t3;
    double slope = (tv * d - t2v * t3) / determinant, bend = (t2v * a - tv * t3) / determinant;
    curve.x += (float)(bend * t2) * curve.sin;
    curve.y -= (float)(bend * t2) * curve.cos;
    curve.slope = (float)slope / curve.height;
    curve.bend = (float)bend / (curve.height * curve.height);
    curve.taper = (float)(th / (t2 + EVENNESS)) / curve.height;
    curve.bounds = bounds(&curve);
    return curve;
}

float curve_share_on(const Curve *curve, const Curve *other)
{
    const OasisBox *a = &curve->bounds, *b = &other->bounds;
    if (a->left > b->right || b->left > a->right || a->top > b->bottom || b->top > a->bottom)
        return 0;
    int covered = 0;
    float step = (curve->end - curve->start) / SAMPLES;
    for (int i = 0; i < SAMPLES; i++) {
        CurvePoint point = curve_at(curve, curve->start + step * ((float)i + 0.5f));
        float u, v;
        to_axes(other, point.x, point.y, &u, &v);
        covered += u >= other->start && u <= other->end &&
                   fabsf(v - middle_at(other, u)) < height_at(other, u) / 2;
    }
    return (float)covered / SAMPLES;
}
