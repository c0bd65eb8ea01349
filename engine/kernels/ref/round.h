#pragma once

#include "kernels/kernels.h"

#include <math.h>

static inline float interpolate(float from, float to, float fraction)
{
    return fmaf(to - from, fraction, from);
}

static inline guint8 round_to_byte(float value)
{
    return (guint8)lrintf(value > 0 ? MIN(value, 255) : 0);
}

static inline guint8 sample_byte(const guint8 *in, const Between *row, const Between *column)
{
    const guint8 *upper = in + row->before, *lower = in + row->after;
    return round_to_byte(interpolate(
        interpolate(upper[column->before], upper[column->after], column->fraction),
        interpolate(lower[column->before], lower[column->after], column->fraction), row->fraction));
}
