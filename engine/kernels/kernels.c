#include "kernels/variants.h"

#define USE_VARIANT(variant)                                                                       \
    (gemm_kernels_##variant(kernels), float_kernels_##variant(kernels),                            \
     token_kernels_##variant(kernels), pixel_kernels_##variant(kernels))

void kernels_init(Kernels *kernels, CpuPath path)
{
    kernels->winograd = NULL;
    USE_VARIANT(c);
#if defined(__x86_64__)
    if (path >= CPU_PATH_AVX2)
        USE_VARIANT(avx2);
    if (path == CPU_PATH_AVX2)
        winograd_kernels_avx2(kernels);
    if (path == CPU_PATH_AVX512BW)
        USE_VARIANT(avx512bw), winograd_kernels_avx512bw(kernels);
    if (path == CPU_PATH_AVXVNNI)
        gemm_kernels_avxvnni(kernels);
    if (path == CPU_PATH_AVX512)
        USE_VARIANT(avx512);
#elif defined(__aarch64__)
    if (path >= CPU_PATH_NEON)
        USE_VARIANT(neon);
    if (path == CPU_PATH_DOTPROD)
        gemm_kernels_dotprod(kernels);
#endif
}
