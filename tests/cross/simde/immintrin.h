/* Takes the place of the compiler's header, so that AVX-VNNI and AVX-512 code runs on AVX2. */
#pragma once

#include_next <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32

/* Debian 12's SIMDe lacks the rest, so each is made of the host's instruction on two halves. */

typedef union {
    __m512 floats;
    __m512i ints;
    __m256 float_halves[2];
    __m256i int_halves[2];
    __m128 quarters[4];
} Parts;

#define FLOAT_HALF(values, half) ((Parts){.floats = (values)}.float_halves[half])
#define INT_HALF(values, half) ((Parts){.ints = (values)}.int_halves[half])
#define QUARTER(values, order, place)                                                              \
    ((Parts){.floats = (values)}.quarters[(order) >> 2 * (place) & 3])
#define JOIN_FLOATS(low, high) ((Parts){.float_halves = {low, high}}.floats)
#define JOIN_INTS(low, high) ((Parts){.int_halves = {low, high}}.ints)

#undef _mm512_permute_ps
#undef _mm512_shuffle_f32x4

#define _mm512_cvtepi32_ps(x)                                                                      \
    JOIN_FLOATS(_mm256_cvtepi32_ps(INT_HALF(x, 0)), _mm256_cvtepi32_ps(INT_HALF(x, 1)))
#define _mm512_cvtps_epi32(x)                                                                      \
    JOIN_INTS(_mm256_cvtps_epi32(FLOAT_HALF(x, 0)), _mm256_cvtps_epi32(FLOAT_HALF(x, 1)))
#define _mm512_cvtepu8_epi32(x)                                                                    \
    JOIN_INTS(_mm256_cvtepu8_epi32(x), _mm256_cvtepu8_epi32(_mm_srli_si128(x, 8)))
#define _mm512_permute_ps(x, order)                                                                \
    JOIN_FLOATS(_mm256_permute_ps(FLOAT_HALF(x, 0), order),                                        \
                _mm256_permute_ps(FLOAT_HALF(x, 1), order))
#define _mm512_shuffle_f32x4(a, b, order)                                                          \
    ((Parts){.quarters = {QUARTER(a, order, 0), QUARTER(a, order, 1), QUARTER(b, order, 2),        \
                          QUARTER(b, order, 3)}}                                                   \
         .floats)
#define _mm512_reduce_add_ps sum_quarters

static inline float sum_quarters(__m512 values)
{
    const __m128 *quarters = (Parts){.floats = values}.quarters;
    __m128 four = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    return (four[0] + four[2]) + (four[1] + four[3]);
}
