/* Seeded test data. Blocks have their exact size, so that AddressSanitizer sees any overrun. */
#pragma once

#include <glib.h>

static inline int random_between(int least, int most)
{
    return g_test_rand_int_range(least, most + 1);
}

/* A third of them are 0 or 255, where saturation would show. */
static inline guint8 *random_bytes(gsize count)
{
    guint8 *bytes = g_malloc(count);
    for (gsize i = 0; i < count; i++) {
        int value = random_between(-64, 320);
        bytes[i] = CLAMP(value, 0, 255);
    }
    return bytes;
}

static inline float *random_floats(gsize count, double least, double most)
{
    float *values = g_new(float, count);
    for (gsize i = 0; i < count; i++)
        values[i] = (float)g_test_rand_double_range(least, most);
    return values;
}

static inline void assert_floats_near(const float *actual, const float *expected, gsize count,
                                      double tolerance)
{
    for (gsize i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(actual[i], expected[i], tolerance);
}
