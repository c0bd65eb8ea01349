#pragma once

/* Without a dot product, sums pass through 16 bits, two to a lane. The limits on weights keep them
 * exact. The volatile statements stop the compiler from regrouping the sums, which spills them. */
#define HAS_SHORT_SUMS

INLINE Ints short_dot_add(Ints sum, Ints bytes, Ints weights, gboolean is_first)
{
    Ints products = multiply_bytes(bytes, weights);
    if (is_first) /* NOLINT(bugprone-branch-clone): it does not read assembly */
        __asm__ volatile("" : "=v"(sum) : "0"(products));
    else
        __asm__ volatile("vpaddw %1, %0, %0" : "+v"(sum) : "v"(products));
    return sum;
}

INLINE Ints lengthen(Ints short_sums)
{
    return multiply_shorts(short_sums, splat_int(0x00010001));
}

/* The short sums have the registers, so `sum` stays in memory. */
INLINE void add_short_sums(Ints *sum, Ints short_sums)
{
    *sum = add_ints(*sum, lengthen(short_sums));
    __asm__ volatile("" : "+m"(*sum));
}

/* Adds to each lane the dot product of its two signed shorts and two weights. */
INLINE Ints pair_add(Ints sum, Ints shorts, Ints weights)
{
    Ints products = multiply_shorts(shorts, weights);
    __asm__("vpaddd %1, %0, %0" : "+v"(sum) : "v"(products)); /* keeps `sum` in its register */
    return sum;
}

INLINE Ints dot_add(Ints sum, Ints bytes, Ints weights, WeightBits bits)
{
    return pair_add(sum, multiply_bytes(bytes, weights), splat_int(0x00010001));
}
