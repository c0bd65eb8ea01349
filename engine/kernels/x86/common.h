/* Operations that gain nothing from the widest vectors. */
#pragma once

#include <immintrin.h>

typedef __m128i ByteBlock; /* BLOCK bytes */

INLINE ByteBlock load_byte_block(const guint8 *from)
{
    return _mm_loadu_si128((const __m128i *)from);
}

INLINE void store_byte_block(guint8 *to, ByteBlock block)
{
    _mm_storeu_si128((__m128i *)to, block);
}

#define max_byte_block _mm_max_epu8

#define SQUARE 8

INLINE void transpose_square(float *out, ptrdiff_t out_step, const float *in, ptrdiff_t in_step)
{
    /* Loading rows r and r + 4 side by side leaves only 4x4 transposes within each half. */
    UNROLLED_FOR (int half = 0; half < 2; half++) {
        __m256 rows[4];
        UNROLLED_FOR (int r = 0; r < 4; r++)
            rows[r] =
                _mm256_loadu2_m128(in + (r + 4) * in_step + 4 * half, in + r * in_step + 4 * half);
        __m256 low01 = _mm256_unpacklo_ps(rows[0], rows[1]);
        __m256 low23 = _mm256_unpacklo_ps(rows[2], rows[3]);
        __m256 high01 = _mm256_unpackhi_ps(rows[0], rows[1]);
        __m256 high23 = _mm256_unpackhi_ps(rows[2], rows[3]);
        float *to = out + 4 * half * out_step;
        _mm256_storeu_ps(to, _mm256_shuffle_ps(low01, low23, 0x44));
        _mm256_storeu_ps(to + out_step, _mm256_shuffle_ps(low01, low23, 0xee));
        _mm256_storeu_ps(to + 2 * out_step, _mm256_shuffle_ps(high01, high23, 0x44));
        _mm256_storeu_ps(to + 3 * out_step, _mm256_shuffle_ps(high01, high23, 0xee));
    }
}
