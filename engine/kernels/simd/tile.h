/* A tile of gemm.c is GEMM_PIXELS pixels by one panel. */
#pragma once

#include "kernels/simd/vector.h"

typedef struct {
    const guint8 *inputs[2][GEMM_PIXELS];
    ptrdiff_t outputs[GEMM_PIXELS];
    int first;
    int pixels; /* the rest repeat the last one, and are not stored */
#ifdef MULTIPLIES_CODES
    guint32 excess[GEMM_PIXELS]; /* the sum of a pixel's inputs, times code_excess() */
#endif
} Tile;

/* Constants, for each set of which the loops are compiled anew. */
typedef struct {
    int pixels, vectors;
    WeightBits bits;
} Form;

typedef Ints Sums[GEMM_PIXELS][TILE_VECTORS];

/* Takes the next `pixels` from (x, y) on, which may wrap to further rows. */
INLINE void locate(Tile *tile, const Gemm *gemm, int *x, int *y, int pixels, Form form)
{
    tile->first = *y * gemm->width + *x;
    tile->pixels = pixels;
    UNROLLED_FOR (int p = 0; p < form.pixels; p++) {
        UNROLLED_FOR (int i = 0; i < 2; i++) {
            const GemmInput *input = &gemm->inputs[i];
            if (i == 0 || input->runs)
                tile->inputs[i][p] = input->data + *y * input->row_step + *x * input->pixel_step;
        }
        tile->outputs[p] = *y * gemm->row_step + *x * gemm->pixel_step;
        if ((p + 1 < pixels || pixels == form.pixels) && ++*x == gemm->width) {
            *x = 0;
            ++*y;
        }
    }
}
