#pragma once

#include "kernels/simd/vector.h"

/* 2^x for x up to 100, within 4 parts in a million. The floor keeps products clear of denormals. */
INLINE Floats power_of_two(Floats x)
{
    x = maximum(x, splat(-60));
    Floats whole = round_floats(x), rest = x - whole;
    Floats power = multiply_add(splat(9.5701e-3f), rest, splat(5.591786e-2f));
    power = multiply_add(power, rest, splat(0.24024745f));
    power = multiply_add(power, rest, splat(0.69312181f));
    power = multiply_add(power, rest, splat(0.99999926f));
    return scale_by_power(power, whole);
}
