/* What the libFuzzer targets share. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An input is text up to its first NUL, and then any bytes. */
typedef struct {
    char *text;
    const guint8 *rest;
    gsize rest_size;
} Parts;

Parts parts_of(const guint8 *data, gsize size);
void parts_clear(Parts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

/* The path of a file in memory, which holds `head` and then the parts until the next call. */
const char *file_of(gconstpointer head, gsize head_size, const Parts *parts);

/* Asserts that a call failed just when it set `error`, which is then cleared. Returns `succeeded`.
 */
bool assert_outcome(bool succeeded, GError **error);
