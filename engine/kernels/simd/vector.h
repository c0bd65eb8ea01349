/* Picks the vector header of the variant being compiled. Each defines Floats and Ints, of LANES
 * 32-bit lanes, with the same operations; + - * work on them as they are. */
#pragma once

#include "kernels/variants.h"

#define INLINE static inline __attribute__((always_inline))

/* For loops with constant bounds, whose arrays must become registers. */
#ifdef __clang__
#define UNROLLED_FOR _Pragma("unroll") for
#else
#define UNROLLED_FOR _Pragma("GCC unroll 16") for
#endif

#if defined(VARIANT_AVX512)
#include "kernels/x86/avx512.h"
#elif defined(VARIANT_AVX512BW)
#include "kernels/x86/avx512bw.h"
#elif defined(VARIANT_AVXVNNI)
#include "kernels/x86/avxvnni.h"
#elif defined(VARIANT_AVX2)
#include "kernels/x86/avx2.h"
#elif defined(VARIANT_DOTPROD)
#include "kernels/arm/dotprod.h"
#elif defined(VARIANT_NEON)
#include "kernels/arm/neon.h"
#endif

#ifdef __x86_64__
#include "kernels/x86/groups.h"
#endif
