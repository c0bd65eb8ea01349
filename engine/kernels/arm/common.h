/* What both Arm paths share. x86/avx512.h says what each operation does. */
#pragma once

#include <arm_neon.h>

#define LANES 4

#define MATMUL_ROWS 6
#define TILE_VECTORS 4

typedef float32x4_t Floats;
typedef int32x4_t Ints;
typedef uint8x16_t ByteBlock;

#define splat vdupq_n_f32
#define load vld1q_f32
#define store vst1q_f32
#define multiply_add(a, b, addend) vfmaq_f32(addend, a, b)
#define maximum vmaxnmq_f32
#define minimum vminnmq_f32
#define sum_lanes vaddvq_f32
#define to_floats vcvtq_f32_s32
#define round_to_ints vcvtnq_s32_f32
#define round_floats vrndnq_f32
#define splat_int vdupq_n_s32
#define load_byte_block vld1q_u8
#define store_byte_block vst1q_u8
#define max_byte_block vmaxq_u8
#define load_ints(from) ((Ints)vld1q_u8((const guint8 *)(from)))
#define store_ints(to, values) vst1q_u8((guint8 *)(to), (ByteBlock)(values))
#define shift_left vshlq_n_s32

INLINE Floats scale_by_power(Floats values, Floats exponents)
{
    return (Floats)vaddq_s32((Ints)values, shift_left(round_to_ints(exponents), 23));
}

/* Four bytes, and zeros after them. */
INLINE ByteBlock load_four(const guint8 *from)
{
    guint32 four;
    memcpy(&four, from, sizeof four);
    return (ByteBlock)(uint32x4_t){four};
}

INLINE Floats load_bytes(const guint8 *from)
{
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vget_low_u8(load_four(from))))));
}

INLINE void store_bytes(guint8 *to, const Ints *values, int count)
{
    int16x8_t low = vqmovn_high_s32(vqmovn_s32(values[0]), values[1]);
    int16x8_t high = vqmovn_high_s32(vqmovn_s32(values[2]), values[3]);
    store_byte_block(to, vqmovun_high_s16(vqmovun_s16(low), high));
}

INLINE Floats swap_lanes(Floats values, int distance)
{
    return distance == 1 ? vrev64q_f32(values) : vextq_f32(values, values, 2);
}

#define SQUARE 4

INLINE void transpose_square(float *out, ptrdiff_t out_step, const float *in, ptrdiff_t in_step)
{
    float32x4x2_t even = vzipq_f32(load(in), load(in + 2 * in_step));
    float32x4x2_t odd = vzipq_f32(load(in + in_step), load(in + 3 * in_step));
    UNROLLED_FOR (int half = 0; half < 2; half++) {
        store(out + 2 * half * out_step, vzip1q_f32(even.val[half], odd.val[half]));
        store(out + (2 * half + 1) * out_step, vzip2q_f32(even.val[half], odd.val[half]));
    }
}

/* Arm multiplies only bytes of like signedness. BITS_7 has inputs that pass for signed ones. The
 * other weights are multiplied as their unsigned codes, and the sums are corrected afterwards. */
#define MULTIPLIES_CODES

typedef uint32x4_t Counts;

#define sum_counts vaddvq_u32

INLINE Ints widen(Ints codes, int group, WeightBits bits)
{
    int width = 8 / weights_per_byte(bits);
    ByteBlock shifted = (ByteBlock)codes >> width * group;
    return (Ints)(width * (group + 1) == 8 ? shifted : shifted & vdupq_n_u8((1 << width) - 1));
}
