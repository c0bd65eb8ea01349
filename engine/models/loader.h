/* Loads what packer.h wrote. A model first says which layers it wants and with what shapes; then
 * all are read at once, in parallel, into one arena. The structs that are passed must stay where
 * they are until then.
 *
 * After the first failure calls do nothing, and loader_finish() reports it. */
#pragma once

#include "ops/convolution.h"
#include "ops/tokens.h"
#include "store/model-file.h"

typedef struct Loader Loader;

Loader *loader_new(const ModelFile *file);
void loader_free(Loader *loader);

gboolean loader_has_dense(const Loader *loader, const char *name);

/* Fails the load, naming `what`, unless `holds`. */
void loader_require(Loader *loader, gboolean holds, const char *what);

/* In all of these a size of 0 stands for any. Sizes are known on return, values later. */
Shape load_array(Loader *loader, gconstpointer *values, const char *name, Shape shape);
Shape load_floats(Loader *loader, const float **values, const char *name, Shape shape);
void load_dense(Loader *loader, Dense *dense, const char *name, int depth, int outputs);
/* What pack_rotated() wrote. `depth` may not be 0 for narrow weights. */
void load_rotated(Loader *loader, Dense *dense, const char *name, WeightBits bits, int depth,
                  int outputs);
void load_float_dense(Loader *loader, FloatDense *dense, const char *name, int inputs, int outputs);
void load_norm(Loader *loader, Norm *norm, const char *name, int channels);
void load_byte_scale(Loader *loader, ByteScale *scale, const char *name, int channels);

gboolean loader_finish(Loader *loader, const Compute *compute, Arena *arena, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_free)
