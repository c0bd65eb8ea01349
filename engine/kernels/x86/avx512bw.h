/* AVX-512 without dot products, as in Skylake servers. */
#pragma once

#include "kernels/x86/zmm.h"

#define VARIANT(name) name##_avx512bw

#define multiply_bytes _mm512_maddubs_epi16
#define multiply_shorts _mm512_madd_epi16
#define add_ints _mm512_add_epi32
#define load_as_shorts(bytes) _mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)(bytes)))

#include "kernels/x86/short-sums.h"
