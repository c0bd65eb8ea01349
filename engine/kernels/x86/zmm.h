/* What the two paths with 512-bit vectors share. */
#pragma once

#include "kernels/x86/common.h"

#define LANES 16

/* Tiles of accumulators, sized to the 32 registers. */
#define GEMM_PIXELS 6
#define MATMUL_ROWS 6
#define TILE_VECTORS 4

typedef __m512 Floats;
typedef __m512i Ints;

#define splat _mm512_set1_ps
#define load _mm512_loadu_ps
#define store _mm512_storeu_ps
#define multiply_add _mm512_fmadd_ps
#define maximum _mm512_max_ps
#define minimum _mm512_min_ps
#define sum_lanes _mm512_reduce_add_ps
#define to_floats _mm512_cvtepi32_ps
#define round_to_ints _mm512_cvtps_epi32
#define splat_int _mm512_set1_epi32
#define load_ints _mm512_loadu_si512
#define store_ints _mm512_storeu_si512
#define shift_left _mm512_slli_epi32
#define shift_right _mm512_srli_epi32

INLINE Floats round_floats(Floats values)
{
    return _mm512_roundscale_ps(values, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

/* values * 2^exponents, for whole exponents that keep the result normal. */
#define scale_by_power _mm512_scalef_ps

INLINE Floats load_bytes(const guint8 *from)
{
    return to_floats(_mm512_cvtepu8_epi32(load_byte_block(from)));
}

/* Saturates `count` vectors, a whole number of blocks, to bytes. */
INLINE void store_bytes(guint8 *to, const Ints *values, int count)
{
    const Ints order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    Ints low = _mm512_packs_epi32(values[0], values[count > 1]);
    Ints high = count == 4 ? _mm512_packs_epi32(values[2], values[3]) : low;
    Ints bytes = _mm512_permutexvar_epi32(order, _mm512_packus_epi16(low, high));
    if (count == 4)
        store_ints(to, bytes);
    else if (count == 2)
        _mm256_storeu_si256((__m256i *)to, _mm512_castsi512_si256(bytes));
    else
        store_byte_block(to, _mm512_castsi512_si128(bytes));
}

/* Each byte of `indices`, below BLOCK, picks from the same block of `table`. */
#define look_up_bytes _mm512_shuffle_epi8
#define splat_byte_block _mm512_broadcast_i32x4

/* Lane i gets lane i ^ distance, which is a power of two below LANES. */
INLINE Floats swap_lanes(Floats values, int distance)
{
    if (distance == 1)
        return _mm512_permute_ps(values, 0xb1);
    if (distance == 2)
        return _mm512_permute_ps(values, 0x4e);
    if (distance == 4)
        return _mm512_shuffle_f32x4(values, values, 0xb1);
    return _mm512_shuffle_f32x4(values, values, 0x4e);
}
