/* Turns float layers and their calibration into the arrays that loader.h reads.
 *
 * After the first failure calls do nothing, so a model's recipe needs one check, at its end. */
#pragma once

#include "kernels/kernels.h"
#include "ops/quantizer.h"
#include "store/model-writer.h"
#include "store/safetensors.h"

typedef struct {
    const Safetensors *source;
    const Safetensors *calibration; /* ranges, each [low, high, mean][channels]; or balances */
    ModelWriter *writer;
    GError *error;
} Packer;

/* A layer of the source, and what goes into it. */
typedef struct {
    const char *layer;      /* has .weight, and .bias unless it has a batch norm */
    const char *batch_norm; /* or NULL */
    const char *input_range;
    const Range *input; /* used instead, if given */
} LayerSource;

/* A JSON file of a published model. */
JsonObject *packer_read_json(const char *folder, const char *name, GError **error);

/* Fails, naming `what`, unless `holds`. */
void packer_require(Packer *packer, gboolean holds, const char *what);
void packer_require_memory(Packer *packer, gconstpointer memory);

/* NAME.SUFFIX of the source, for g_free(); NULL on failure. As safetensors_read(). */
float *packer_read(Packer *packer, const char *name, const char *suffix, Shape *shape);
void packer_write(Packer *packer, const char *name, const char *suffix, Shape shape,
                  gconstpointer values);

/* Returns the memory that `range` points into, for g_free(). `channels` may be 0 for any. */
float *packer_read_range(Packer *packer, const char *name, int channels, Range *range);

/* One layer, or the sum of two. `output_range` is NULL for a layer that gives floats. */
QuantizedLayer packer_quantize(Packer *packer, const LayerSource *sources, int n_sources,
                               const char *output_range);
void pack_dense(Packer *packer, const char *name, const LayerSource *sources, int n_sources,
                const char *output_range);

void pack_quantized(Packer *packer, const char *name, const QuantizedLayer *layer);

/* The calibration's balance for a rotated layer, which is also written. For g_free(); NULL if there
 * is none. */
float *pack_balance(Packer *packer, const char *name, int depth);

/* Linear layers of one input, side by side, for ops/rotated.h. The list ends with NULL. */
void pack_rotated(Packer *packer, const char *name, WeightBits bits, const char *const *layers);

void pack_float_dense(Packer *packer, const char *name, const char *layer);
void pack_norm(Packer *packer, const char *name, const char *layer);

/* The way from floats to the bytes of a range. */
void pack_byte_scale_as(Packer *packer, const char *name, const char *range_name);

static inline void pack_byte_scale(Packer *packer, const char *name)
{
    pack_byte_scale_as(packer, name, name);
}
