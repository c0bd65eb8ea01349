/* Each file of kernels puts its own into the table. */
#pragma once

#include "kernels/kernels.h"

#define DECLARE_VARIANT(variant)                                                                   \
    void gemm_kernels_##variant(Kernels *kernels);                                                 \
    void float_kernels_##variant(Kernels *kernels);                                                \
    void token_kernels_##variant(Kernels *kernels);                                                \
    void pixel_kernels_##variant(Kernels *kernels)

DECLARE_VARIANT(c);
DECLARE_VARIANT(avx2);
DECLARE_VARIANT(avx512bw);
DECLARE_VARIANT(avx512);
DECLARE_VARIANT(neon);

/* These add only a dot product to avx2 and neon. */
void gemm_kernels_avxvnni(Kernels *kernels);
void gemm_kernels_dotprod(Kernels *kernels);

/* With a dot product of bytes, the direct way is as fast. */
void winograd_kernels_avx2(Kernels *kernels);
void winograd_kernels_avx512bw(Kernels *kernels);
