#pragma once

#include "kernels/x86/ymm.h"

#define VARIANT(name) name##_avx2
#define GEMM_PIXELS 4

#define multiply_bytes _mm256_maddubs_epi16
#define multiply_shorts _mm256_madd_epi16
#define add_ints _mm256_add_epi32
#define load_as_shorts(bytes) _mm256_cvtepu8_epi16(load_byte_block(bytes))

#include "kernels/x86/short-sums.h"
