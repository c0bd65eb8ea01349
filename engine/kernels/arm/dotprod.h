/* The dot products of Armv8.2, as in a Raspberry Pi 5 or a Jetson Orin. */
#pragma once

#include "kernels/arm/common.h"

#define VARIANT(name) name##_dotprod
#define GEMM_PIXELS 4 /* 16 registers of sums, 4 of inputs and 4 or 8 of weights */

/* One load brings the inputs of a whole bundle, of which the multiplications pick a lane. */
#define LOADS_BUNDLES

typedef struct {
    ByteBlock bundle;
    int lane;
} Group;

INLINE Group load_group(const guint8 *bytes, int group, int groups)
{
    return (Group){groups == 1 ? load_four(bytes) : load_byte_block(bytes), group};
}

/* The intrinsics take a lane only as a literal. */
#define DOT_WITH_LANE(lane)                                                                        \
    (bits == BITS_7 ? vdotq_laneq_s32(sum, (int8x16_t)weights, (int8x16_t)inputs.bundle, lane)     \
                    : (Ints)vdotq_laneq_u32((Counts)sum, (ByteBlock)weights, inputs.bundle, lane))

INLINE Ints dot_add(Ints sum, Group inputs, Ints weights, WeightBits bits)
{
    switch (inputs.lane) {
    case 0:
        return DOT_WITH_LANE(0);
    case 1:
        return DOT_WITH_LANE(1);
    case 2:
        return DOT_WITH_LANE(2);
    default:
        return DOT_WITH_LANE(3);
    }
}

INLINE Counts add_bytes(Counts sum, ByteBlock bytes)
{
    return vdotq_u32(sum, bytes, vdupq_n_u8(1));
}
