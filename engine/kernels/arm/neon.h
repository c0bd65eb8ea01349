/* Every 64-bit Arm CPU has this. */
#pragma once

#include "kernels/arm/common.h"

#define VARIANT(name) name##_neon
#define GEMM_PIXELS 3 /* with more, the products leave too few registers */

/* The loop takes as few groups at a time as it can. Whole bundles spill. */
#define TAKES_SHORT_STEPS

/* Each of a group's two pairs of inputs fills a vector. */
typedef uint16x8x2_t Group;

INLINE Group load_group(const guint8 *bytes, int group, int groups)
{
    return vld2q_dup_u16((const guint16 *)(bytes + group * GEMM_GROUP));
}

/* Without a dot product, sums pass through 16 bits, two to a lane. The first pairs of the weights
 * go to the lower half of a vector, and the second pairs to the upper. */
INLINE Ints dot_add(Ints sum, Group inputs, Ints weights, WeightBits bits)
{
    const ByteBlock order = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    ByteBlock pairs = vqtbl1q_u8((ByteBlock)weights, order);
    ByteBlock first = (ByteBlock)inputs.val[0], second = (ByteBlock)inputs.val[1];
    if (bits == BITS_7) {
        int16x8_t low = vmull_s8(vget_low_s8((int8x16_t)pairs), vget_low_s8((int8x16_t)first));
        return vpadalq_s16(sum, vmlal_high_s8(low, (int8x16_t)pairs, (int8x16_t)second));
    }
    uint16x8_t low = vmull_u8(vget_low_u8(pairs), vget_low_u8(first));
    if (bits == BITS_8) /* two of these products do not fit in 16 bits */
        return (Ints)vpadalq_u16(vpadalq_u16((Counts)sum, low), vmull_high_u8(pairs, second));
    return (Ints)vpadalq_u16((Counts)sum, vmlal_high_u8(low, pairs, second));
}

/* Adds to each lane its four bytes. */
INLINE Counts add_bytes(Counts sum, ByteBlock bytes)
{
    return vpadalq_u16(sum, vpaddlq_u8(bytes));
}
