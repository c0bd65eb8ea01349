/* Reads the format in which models are published, and in which our own weights are kept. */
#pragma once

#include "store/array.h"

typedef struct Safetensors Safetensors;

Safetensors *safetensors_open(const char *path, GError **error);

/* `name` is a file of weights/ that is built into the library. */
Safetensors *safetensors_open_built_in(const char *name, GError **error);

void safetensors_free(Safetensors *file);

gboolean safetensors_has(const Safetensors *file, const char *name);

/* -1 when the array is missing or cannot be read. */
int safetensors_rank(const Safetensors *file, const char *name);

/* A copy of an array, for g_free(). It must match `shape`, whose dimensions of 0 are filled in.
 * BF16 is read as F32. Floats are all finite. */
gpointer safetensors_read(const Safetensors *file, const char *name, Shape *shape, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Safetensors, safetensors_free)
