#pragma once

#include "kernels/x86/ymm.h"

#define VARIANT(name) name##_avx2
#define GEMM_PIXELS 4

/* Without a dot product, sums pass through 16 bits, two to a lane. The limits on weights keep them
 * exact. The volatile statements stop the compiler from regrouping the sums, which spills them. */
#define HAS_SHORT_SUMS

INLINE Ints short_dot_add(Ints sum, Ints bytes, Ints weights, gboolean is_first)
{
    Ints products = _mm256_maddubs_epi16(bytes, weights);
    if (is_first) /* NOLINT(bugprone-branch-clone): it does not read assembly */
        __asm__ volatile("" : "=x"(sum) : "0"(products));
    else
        __asm__ volatile("vpaddw %1, %0, %0" : "+x"(sum) : "x"(products));
    return sum;
}

INLINE Ints lengthen(Ints short_sums)
{
    return _mm256_madd_epi16(short_sums, _mm256_set1_epi16(1));
}

/* The short sums have the registers, so `sum` stays in memory. */
INLINE void add_short_sums(Ints *sum, Ints short_sums)
{
    *sum = _mm256_add_epi32(*sum, lengthen(short_sums));
    __asm__ volatile("" : "+m"(*sum));
}

INLINE Ints dot_add(Ints sum, Ints bytes, Ints weights, WeightBits bits)
{
    Ints products = lengthen(_mm256_maddubs_epi16(bytes, weights));
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(products)); /* keeps `sum` in its register */
    return sum;
}
