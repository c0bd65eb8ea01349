/* Reads a .oasis file. An open one may be read from several threads at once. */
#pragma once

#include "store/array.h"

typedef struct ModelFile ModelFile;

ModelFile *model_file_open(const char *path, GError **error);
void model_file_free(ModelFile *file);

const char *model_file_path(const ModelFile *file);
JsonObject *model_file_config(const ModelFile *file);

gboolean model_file_has(const ModelFile *file, const char *name);

/* Checks an array against `shape`, and fills in its dimensions of 0. */
gboolean model_file_shape(const ModelFile *file, const char *name, Shape *shape, GError **error);

/* `values` has room for the array's shape. */
gboolean model_file_read(const ModelFile *file, const char *name, gpointer values, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelFile, model_file_free)
