/* The operands of dot_add(), at any width of vector. */
#pragma once

/* The weights of one `group` of those that share the bytes of `codes`. */
INLINE Ints widen(Ints codes, int group, WeightBits bits)
{
    if (bits == BITS_2)
        return look_up_bytes(splat_int(0x0301fffd), /* -3, -1, 1, 3 */
                             shift_right(codes, 2 * group) & splat_int(0x03030303));
    static const gint8 odd[BLOCK] = {-15, -13, -11, -9, -7, -5, -3, -1, 1, 3, 5, 7, 9, 11, 13, 15};
    return look_up_bytes(splat_byte_block(load_byte_block((const guint8 *)odd)),
                         shift_right(codes, 4 * group) & splat_int(0x0f0f0f0f));
}

typedef Ints Group;

/* The inputs of one `group` of the `groups` at `bytes`, for every lane. */
INLINE Group load_group(const guint8 *bytes, int group, int groups)
{
    gint32 four;
    memcpy(&four, bytes + group * GEMM_GROUP, sizeof four);
    return splat_int(four);
}
