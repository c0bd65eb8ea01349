/* AVX2 with dot products, as in Intel's desktop and laptop CPUs since Alder Lake. */
#pragma once

#include "kernels/x86/ymm.h"

#define VARIANT(name) name##_avxvnni
#define GEMM_PIXELS 6 /* 12 of the 16 registers */

INLINE Ints dot_add(Ints sum, Ints bytes, Ints weights, WeightBits bits)
{
#ifdef __clang__
    return _mm256_dpbusd_avx_epi32(sum, bytes, weights);
#else
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(bytes), "x"(weights));
    return sum;
#endif
}

/* A lone pixel has only two sums, which would wait five cycles for each dot product. */
#define HAS_LONE_DOT_ADD

INLINE Ints lone_dot_add(Ints sum, Ints bytes, Ints weights, WeightBits bits)
{
    return _mm256_add_epi32(sum, dot_add(splat_int(0), bytes, weights, bits));
}
