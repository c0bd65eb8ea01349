#pragma once

#include "store/array.h"

typedef struct ModelWriter ModelWriter;

ModelWriter *model_writer_new(void);
void model_writer_free(ModelWriter *writer);

/* What the model needs besides arrays. The writer owns it. */
JsonObject *model_writer_config(ModelWriter *writer);

void model_writer_add(ModelWriter *writer, const char *name, Shape shape, gconstpointer values);

/* Later arrays are stored as they are, which is larger but loads faster. */
void model_writer_stop_deflating(ModelWriter *writer);

/* The file appears whole or not at all. Call it once, and last. */
gboolean model_writer_save(ModelWriter *writer, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelWriter, model_writer_free)
