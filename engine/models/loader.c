#include "models/loader.h"

#include "models/names.h"
#include "runtime/error.h"

#define MAX_CHANNELS 16384
#define MAX_DEPTH 65536 /* so that sums of products fit 32 bits */

/* Either a dense layer or an array of floats. */
typedef struct {
    char name[MAX_NAME];
    Dense *dense;
    const float **floats;
    gsize size;
    GError *error;
} Wanted;

struct Loader {
    const ModelFile *file;
    const Kernels *kernels;
    GArray *wanted;
    GError *error;
};

static void wanted_clear(gpointer data)
{
    g_clear_error(&((Wanted *)data)->error);
}

Loader *loader_new(const ModelFile *file)
{
    Loader *loader = g_new0(Loader, 1);
    loader->file = file;
    loader->wanted = g_array_new(FALSE, FALSE, sizeof(Wanted));
    g_array_set_clear_func(loader->wanted, wanted_clear);
    return loader;
}

void loader_free(Loader *loader)
{
    g_array_unref(loader->wanted);
    g_clear_error(&loader->error);
    g_free(loader);
}

gboolean loader_has_dense(const Loader *loader, const char *name)
{
    return model_file_has(loader->file, NAME("%s.weights", name));
}

void loader_require(Loader *loader, gboolean holds, const char *what)
{
    if (!holds && !loader->error)
        error_set(&loader->error, OASIS_ERROR_MODEL, "%s: %s is not supported",
                  model_file_path(loader->file), what);
}

static Shape check(Loader *loader, const char *name, Shape shape)
{
    if (!loader->error)
        model_file_shape(loader->file, name, &shape, &loader->error);
    return loader->error ? (Shape){0} : shape;
}

static void want(Loader *loader, const char *name, Wanted wanted)
{
    g_strlcpy(wanted.name, name, sizeof wanted.name);
    g_array_append_val(loader->wanted, wanted);
}

static int require_blocks(Loader *loader, int channels, const char *name)
{
    loader_require(loader, channels % BLOCK == 0 && channels <= MAX_CHANNELS,
                   NAME("the width of %s", name));
    return loader->error ? 0 : channels;
}

Shape load_floats(Loader *loader, const float **values, const char *name, Shape shape)
{
    shape = check(loader, name, shape);
    want(loader, name, (Wanted){.floats = values, .size = shape_size(&shape)});
    return shape;
}

void load_dense(Loader *loader, Dense *dense, const char *name, int depth, int outputs)
{
    Shape shape = check(loader, NAME("%s.weights", name), SHAPE(ARRAY_I8, outputs, depth));
    *dense = (Dense){require_blocks(loader, shape.dims[0], name), shape.dims[1]};
    loader_require(loader, dense->depth % GEMM_GROUP == 0 && dense->depth <= MAX_DEPTH,
                   NAME("the depth of %s", name));
    check(loader, NAME("%s.bias", name), SHAPE(ARRAY_I32, dense->outputs));
    check(loader, NAME("%s.scale", name), SHAPE(ARRAY_F32, dense->outputs));
    want(loader, name, (Wanted){.dense = dense, .size = shape_size(&shape)});
}

void load_float_dense(Loader *loader, FloatDense *dense, const char *name, int inputs, int outputs)
{
    Shape shape = load_floats(loader, &dense->weights, NAME("%s.weights", name),
                              SHAPE(ARRAY_F32, inputs, outputs));
    dense->inputs = shape.dims[0];
    dense->outputs = require_blocks(loader, shape.dims[1], name);
    load_floats(loader, &dense->bias, NAME("%s.bias", name), SHAPE(ARRAY_F32, dense->outputs));
}

void load_norm(Loader *loader, Norm *norm, const char *name, int channels)
{
    load_floats(loader, &norm->gain, NAME("%s.gain", name), SHAPE(ARRAY_F32, channels));
    load_floats(loader, &norm->bias, NAME("%s.bias", name), SHAPE(ARRAY_F32, channels));
}

void load_byte_scale(Loader *loader, ByteScale *scale, const char *name, int channels)
{
    load_floats(loader, &scale->scale, NAME("%s.scale", name), SHAPE(ARRAY_F32, channels));
    load_floats(loader, &scale->offset, NAME("%s.offset", name), SHAPE(ARRAY_F32, channels));
}

static void lay_out(Arena *arena, gpointer data)
{
    const Loader *loader = data;
    for (guint i = 0; i < loader->wanted->len; i++) {
        const Wanted *wanted = &g_array_index(loader->wanted, Wanted, i);
        if (wanted->dense)
            dense_take_memory(wanted->dense, loader->kernels, arena);
        else
            *wanted->floats = arena_take(arena, wanted->size);
    }
}

static void read_wanted(gconstpointer data, int task, int thread)
{
    const ModelFile *file = ((const Loader *)data)->file;
    Wanted *wanted = &g_array_index(((const Loader *)data)->wanted, Wanted, task);
    Dense *dense = wanted->dense;
    if (!dense) {
        model_file_read(file, wanted->name, (float *)*wanted->floats, &wanted->error);
        return;
    }
    g_autofree gint8 *rows = g_try_malloc(wanted->size);
    if (!rows)
        error_set(&wanted->error, OASIS_ERROR_RESOURCES, "out of memory for %s", wanted->name);
    else if (model_file_read(file, NAME("%s.bias", wanted->name), dense->bias, &wanted->error) &&
             model_file_read(file, NAME("%s.scale", wanted->name), dense->scale, &wanted->error) &&
             model_file_read(file, NAME("%s.weights", wanted->name), rows, &wanted->error))
        dense_set_weights(dense, rows);
}

gboolean loader_finish(Loader *loader, const Compute *compute, Arena *arena, GError **error)
{
    loader->kernels = compute->kernels;
    if (!loader->error && arena_lay_out(arena, lay_out, loader, &loader->error)) {
        team_for(compute->team, (int)loader->wanted->len, read_wanted, loader);
        team_check_cancelled(compute->team, &loader->error);
    }
    for (guint i = 0; !loader->error && i < loader->wanted->len; i++)
        loader->error = g_steal_pointer(&g_array_index(loader->wanted, Wanted, i).error);
    if (!loader->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&loader->error));
    return FALSE;
}
