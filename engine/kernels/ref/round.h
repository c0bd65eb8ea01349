#pragma once

#include <glib.h>
#include <math.h>

static inline guint8 round_to_byte(float value)
{
    return (guint8)lrintf(value > 0 ? MIN(value, 255) : 0);
}
