#include "models/packer.h"

#include "kernels/kernels.h"
#include "models/names.h"
#include "ops/rotated.h"
#include "runtime/arena.h"
#include "runtime/error.h"
#include "runtime/json-input.h"

#include <errno.h>
#include <math.h>

#define BATCH_NORM_EPSILON 1e-5f

JsonObject *packer_read_json(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) cause = NULL;
    gsize length = 0;
    g_autofree char *text = json_input_read(path, MAX_INDEX_SIZE, &length);
    JsonObject *object = NULL;
    if (!text && errno == ENOMEM)
        error_set(error, OASIS_ERROR_RESOURCES, "out of memory while reading %s", path);
    else if (!text)
        error_set(error, OASIS_ERROR_MODEL, "cannot read %s: %s", path, g_strerror(errno));
    else if (length > MAX_INDEX_SIZE)
        error_set(error, OASIS_ERROR_MODEL, "%s is longer than %d MiB", name, MAX_INDEX_SIZE >> 20);
    else if (!(object = json_input_parse(text, length, &cause)))
        error_set(error, OASIS_ERROR_MODEL, "%s: %s", name, cause->message);
    return object;
}

float *packer_read(Packer *packer, const char *name, const char *suffix, Shape *shape)
{
    if (packer->error)
        return NULL;
    return safetensors_read(packer->source, NAME("%s.%s", name, suffix), shape, &packer->error);
}

void packer_write(Packer *packer, const char *name, const char *suffix, Shape shape,
                  gconstpointer values)
{
    if (!packer->error)
        model_writer_add(packer->writer, NAME("%s.%s", name, suffix), shape, values);
}

void packer_require(Packer *packer, gboolean holds, const char *what)
{
    if (!holds && !packer->error)
        error_set(&packer->error, OASIS_ERROR_MODEL, "%s is not supported", what);
}

void packer_require_memory(Packer *packer, gconstpointer memory)
{
    if (!memory && !packer->error)
        error_set(&packer->error, OASIS_ERROR_RESOURCES, "out of memory for a layer");
}

float *packer_read_range(Packer *packer, const char *name, int channels, Range *range)
{
    Shape shape = SHAPE(ARRAY_F32, 3, channels);
    float *values =
        packer->error ? NULL : safetensors_read(packer->calibration, name, &shape, &packer->error);
    if (values)
        *range = (Range){shape.dims[1], values, values + shape.dims[1], values + 2 * shape.dims[1]};
    return values;
}

/* Folds the batch norm, or takes the layer's own bias. Adds to `bias`. */
static void fold_bias(Packer *packer, const LayerSource *source, float *weights,
                      const Shape *weights_shape, float *bias)
{
    int outputs = weights_shape->dims[0];
    gsize row = shape_count(weights_shape) / outputs;
    Shape shape = SHAPE(ARRAY_F32, outputs);
    const char *norm = source->batch_norm;
    g_autofree float *shift = packer_read(packer, norm ? norm : source->layer, "bias", &shape);
    g_autofree float *gain = norm ? packer_read(packer, norm, "weight", &shape) : NULL;
    g_autofree float *mean = norm ? packer_read(packer, norm, "running_mean", &shape) : NULL;
    g_autofree float *variance = norm ? packer_read(packer, norm, "running_var", &shape) : NULL;

    for (int o = 0; !packer->error && o < outputs; o++) {
        bias[o] += shift[o];
        if (!norm)
            continue;
        float factor = gain[o] / sqrtf(variance[o] + BATCH_NORM_EPSILON);
        bias[o] -= mean[o] * factor;
        for (gsize k = 0; k < row; k++)
            weights[o * row + k] *= factor;
    }
}

QuantizedLayer packer_quantize(Packer *packer, const LayerSource *sources, int n_sources,
                               const char *output_range)
{
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func(g_free);
    g_autofree float *bias = NULL;
    FloatWindow windows[2];
    int outputs = 0;
    for (int i = 0; i < n_sources; i++) {
        const LayerSource *source = &sources[i];
        int rank = safetensors_rank(packer->source, NAME("%s.weight", source->layer));
        Shape shape = {
            ARRAY_F32, rank == 4 ? 4 : 2, {outputs, source->input ? source->input->channels : 0}};
        float *weights = packer_read(packer, source->layer, "weight", &shape);
        if (!weights)
            return (QuantizedLayer){0};
        g_ptr_array_add(held, weights);
        outputs = shape.dims[0];
        bias = bias ? bias : g_new0(float, outputs);
        fold_bias(packer, source, weights, &shape, bias);
        windows[i] = (FloatWindow){weights, MAX(shape.dims[2], 1), MAX(shape.dims[3], 1)};
        if (source->input)
            windows[i].input = *source->input;
        else
            g_ptr_array_add(held, packer_read_range(packer, source->input_range, shape.dims[1],
                                                    &windows[i].input));
    }
    Range output;
    if (output_range)
        g_ptr_array_add(held, packer_read_range(packer, output_range, outputs, &output));
    if (packer->error)
        return (QuantizedLayer){0};
    return quantize_layer(windows, n_sources, bias, outputs, output_range ? &output : NULL);
}

void pack_quantized(Packer *packer, const char *name, const QuantizedLayer *layer)
{
    packer_require_memory(packer, layer->weights);
    packer_write(packer, name, "weights", SHAPE(ARRAY_I8, layer->outputs, layer->depth),
                 layer->weights);
    packer_write(packer, name, "bias", SHAPE(ARRAY_I32, layer->outputs), layer->bias);
    packer_write(packer, name, "scale", SHAPE(ARRAY_F32, layer->outputs), layer->scale);
}

void pack_dense(Packer *packer, const char *name, const LayerSource *sources, int n_sources,
                const char *output_range)
{
    g_auto(QuantizedLayer) layer = packer_quantize(packer, sources, n_sources, output_range);
    pack_quantized(packer, name, &layer);
}

/* Appends a part of a layer to the `rows` rows of `all`. Returns its own rows, or 0. */
static int append_part(Packer *packer, const char *layer, const char *suffix, Shape *shape,
                       float **all, int rows)
{
    g_autofree float *values = packer_read(packer, layer, suffix, shape);
    if (!values)
        return 0;
    gsize size = shape_size(shape), before = size / shape->dims[0] * rows;
    char *grown = g_try_realloc(*all, before + size);
    packer_require_memory(packer, grown);
    if (grown) {
        memcpy(grown + before, values, size);
        *all = (float *)grown;
    }
    return shape->dims[0];
}

float *pack_balance(Packer *packer, const char *name, int depth)
{
    if (packer->error || !safetensors_has(packer->calibration, name))
        return NULL;
    Shape shape = SHAPE(ARRAY_F32, depth);
    float *balance = safetensors_read(packer->calibration, name, &shape, &packer->error);
    packer_write(packer, name, "balance", shape, balance);
    return balance;
}

void pack_rotated(Packer *packer, const char *name, WeightBits bits, const char *const *layers)
{
    g_autofree float *weights = NULL, *bias = NULL;
    gboolean has_bias = safetensors_has(packer->source, NAME("%s.bias", *layers));
    int outputs = 0, depth = 0;
    for (; *layers; layers++) {
        Shape shape = SHAPE(ARRAY_F32, 0, depth);
        int rows = append_part(packer, *layers, "weight", &shape, &weights, outputs);
        if (has_bias)
            append_part(packer, *layers, "bias", &SHAPE(ARRAY_F32, rows), &bias, outputs);
        depth = shape.dims[1];
        outputs += rows;
    }
    packer_require(packer, depth % ROTATION == 0, NAME("the depth of %s", name));
    g_autofree float *balance = pack_balance(packer, name, depth);
    if (packer->error)
        return;
    g_auto(QuantizedLayer) layer = quantize_rotated(weights, balance, outputs, depth, bits);
    pack_quantized(packer, name, &layer);
    if (has_bias)
        packer_write(packer, name, "offset", SHAPE(ARRAY_F32, outputs), bias);
}

void pack_float_dense(Packer *packer, const char *name, const char *layer)
{
    Shape shape = SHAPE(ARRAY_F32, 0, 0);
    g_autofree float *rows = packer_read(packer, layer, "weight", &shape);
    int outputs = shape.dims[0], inputs = shape.dims[1], padded = ROUND_UP(outputs, BLOCK);
    g_autofree float *given_bias = packer_read(packer, layer, "bias", &SHAPE(ARRAY_F32, outputs));
    if (!rows || !given_bias)
        return;

    g_autofree float *weights = g_new0(float, (gsize)inputs *padded);
    g_autofree float *bias = g_new0(float, padded);
    for (int o = 0; o < outputs; o++) {
        bias[o] = given_bias[o];
        for (int k = 0; k < inputs; k++)
            weights[k * padded + o] = rows[o * inputs + k];
    }
    packer_write(packer, name, "weights", SHAPE(ARRAY_F32, inputs, padded), weights);
    packer_write(packer, name, "bias", SHAPE(ARRAY_F32, padded), bias);
}

void pack_norm(Packer *packer, const char *name, const char *layer)
{
    Shape shape = SHAPE(ARRAY_F32, 0);
    g_autofree float *gain = packer_read(packer, layer, "weight", &shape);
    packer_write(packer, name, "gain", shape, gain);
    if (safetensors_has(packer->source, NAME("%s.bias", layer))) {
        g_autofree float *bias = packer_read(packer, layer, "bias", &shape);
        packer_write(packer, name, "bias", shape, bias);
    }
}

void pack_byte_scale_as(Packer *packer, const char *name, const char *range_name)
{
    Range range;
    g_autofree float *held = packer_read_range(packer, range_name, 0, &range);
    if (!held)
        return;
    g_autofree float *scale = g_new(float, range.channels);
    g_autofree float *offset = g_new(float, range.channels);
    for (int c = 0; c < range.channels; c++) {
        scale[c] = 1 / range_step(&range, c);
        offset[c] = -range.low[c] * scale[c];
    }
    packer_write(packer, name, "scale", SHAPE(ARRAY_F32, range.channels), scale);
    packer_write(packer, name, "offset", SHAPE(ARRAY_F32, range.channels), offset);
}
