/* For paths that multiply by the unsigned codes of weights: what makes their sums right. */
#pragma once

#include "kernels/simd/tile.h"

/* A weight is its code less this, or twice its code less this if it is narrow. */
INLINE guint32 code_excess(WeightBits bits)
{
    return bits == BITS_2 ? 3 : bits == BITS_4 ? 15 : weight_offset(bits);
}

/* Once for a tile, however many panels follow. */
INLINE void find_excess(Tile *tile, const Gemm *gemm, Form form)
{
    Counts totals[GEMM_PIXELS] = {0};
    for (int i = 0; i < 2; i++) {
        const GemmInput *input = &gemm->inputs[i];
        for (int run = 0; run < input->runs; run++) {
            ptrdiff_t at = run * input->run_step, end = at + input->run_length;
            for (; at + BLOCK <= end; at += BLOCK)
                UNROLLED_FOR (int p = 0; p < form.pixels; p++)
                    totals[p] = add_bytes(totals[p], load_byte_block(tile->inputs[i][p] + at));
            for (; form.bits == BITS_8 && at < end; at += GEMM_GROUP)
                UNROLLED_FOR (int p = 0; p < form.pixels; p++)
                    totals[p] = add_bytes(totals[p], load_four(tile->inputs[i][p] + at));
        }
    }
    UNROLLED_FOR (int p = 0; p < form.pixels; p++)
        tile->excess[p] = sum_counts(totals[p]) * code_excess(form.bits);
}

/* From bias + inputs . codes to bias + inputs . weights. Counts wrap, so this is exact. */
INLINE void decode_sums(Sums sums, const gint32 *bias, const Tile *tile, Form form)
{
    UNROLLED_FOR (int p = 0; p < form.pixels; p++) {
        UNROLLED_FOR (int v = 0; v < form.vectors; v++) {
            Counts sum = (Counts)sums[p][v];
            if (form.bits != BITS_8)
                sum += sum - (Counts)load_ints(bias + v * LANES);
            sums[p][v] = (Ints)(sum - tile->excess[p]);
        }
    }
}
