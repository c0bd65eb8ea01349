#pragma once

#include <oasis/oasis.h>

/* Sets `error`, with the prefix that belongs to `code`. */
void error_set(GError **error, OasisError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same, as an expression that is FALSE: `return FAIL(...)`. */
#define FAIL(error, code, ...) (error_set(error, OASIS_ERROR_##code, __VA_ARGS__), FALSE)

/* For an allocation of `size` bytes that failed. Returns FALSE. */
gboolean error_no_memory(GError **error, gsize size);
