#pragma once

/* For sorting. */
static inline int higher_first(double a, double b)
{
    return (a < b) - (a > b);
}
