#pragma once

#include <glib.h>

/* The one of `words`, which end with NULL, that takes the fewest edits to reach from `typed`. */
const char *nearest_word(const char *typed, const char *const *words);
