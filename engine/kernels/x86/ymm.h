/* What the two paths with 256-bit vectors share. zmm.h says what each operation does. */
#pragma once

#include "kernels/x86/common.h"

#define LANES 8

#define MATMUL_ROWS 6
#define TILE_VECTORS 2

typedef __m256 Floats;
typedef __m256i Ints;

#define splat _mm256_set1_ps
#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define multiply_add _mm256_fmadd_ps
#define maximum _mm256_max_ps
#define minimum _mm256_min_ps
#define to_floats _mm256_cvtepi32_ps
#define round_to_ints _mm256_cvtps_epi32
#define splat_int _mm256_set1_epi32
#define load_ints(from) _mm256_loadu_si256((const Ints *)(from))
#define store_ints(to, values) _mm256_storeu_si256((Ints *)(to), values)
#define shift_left _mm256_slli_epi32
#define shift_right _mm256_srli_epi32

INLINE float sum_lanes(Floats values)
{
    __m128 four = _mm256_castps256_ps128(values) + _mm256_extractf128_ps(values, 1);
    return (four[0] + four[2]) + (four[1] + four[3]);
}

INLINE Floats round_floats(Floats values)
{
    return _mm256_round_ps(values, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE Floats scale_by_power(Floats values, Floats exponents)
{
    return (Floats)_mm256_add_epi32((Ints)values, shift_left(round_to_ints(exponents), 23));
}

INLINE Floats load_bytes(const guint8 *from)
{
    return to_floats(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
}

INLINE void store_bytes(guint8 *to, const Ints *values, int count)
{
    Ints words = _mm256_packs_epi32(values[0], values[1]);
    __m128i bytes =
        _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    store_byte_block(to, _mm_shuffle_epi32(bytes, 0xd8));
}

#define look_up_bytes _mm256_shuffle_epi8
#define splat_byte_block _mm256_broadcastsi128_si256

INLINE Floats swap_lanes(Floats values, int distance)
{
    if (distance == 1)
        return _mm256_permute_ps(values, 0xb1);
    if (distance == 2)
        return _mm256_permute_ps(values, 0x4e);
    return _mm256_permute2f128_ps(values, values, 1);
}
