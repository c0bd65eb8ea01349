/* AVX-512 with VNNI. */
#pragma once

#include "kernels/x86/zmm.h"

#define VARIANT(name) name##_avx512

/* Adds to each lane the dot product of its four unsigned bytes and four signed weights. */
INLINE Ints dot_add(Ints sum, Ints bytes, Ints weights, WeightBits bits)
{
#ifdef __clang__
    return _mm512_dpbusd_epi32(sum, bytes, weights);
#else
    /* With the intrinsic, GCC 16 copies and spills accumulators in the inner loop. */
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(bytes), "v"(weights));
    return sum;
#endif
}
