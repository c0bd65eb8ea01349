#pragma once

#include <glib.h>

/* From 0 to 1, by the edits from one to the other. Only their starts count, and case does not. */
double spelling_difference(const char *a, const char *b);

/* The one of `words`, which end with NULL, that takes the fewest edits to reach from `typed`. */
const char *nearest_word(const char *typed, const char *const *words);
