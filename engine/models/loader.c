#include "models/loader.h"

#include "models/names.h"
#include "runtime/error.h"

#define MAX_OUTPUTS (1 << 18) /* a large vocabulary */
#define MAX_GIB 4       /* a small file can claim much, since arrays may overlap and inflate */
#define MAX_DEPTH 65536 /* so that sums of products fit 32 bits */

/* Either a dense layer or an array. */
typedef struct {
    char name[MAX_NAME];
    Dense *dense;
    gconstpointer *values;
    gsize size;
    gint8 *rows; /* a dense layer's weights, as they are stored */
    GError *error;
} Wanted;

struct Loader {
    const ModelFile *file;
    const Kernels *kernels;
    GArray *wanted;
    Arena scratch[MAX_THREADS]; /* malloc() would keep what the largest layers passed through */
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
    for (int thread = 0; thread < MAX_THREADS; thread++)
        arena_clear(&loader->scratch[thread]);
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
    loader_require(loader, channels % BLOCK == 0 && channels <= MAX_OUTPUTS,
                   NAME("the width of %s", name));
    return loader->error ? 0 : channels;
}

Shape load_array(Loader *loader, gconstpointer *values, const char *name, Shape shape)
{
    shape = check(loader, name, shape);
    want(loader, name, (Wanted){.values = values, .size = shape_size(&shape)});
    return shape;
}

Shape load_floats(Loader *loader, const float **values, const char *name, Shape shape)
{
    return load_array(loader, (gconstpointer *)values, name, shape);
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

void load_rotated(Loader *loader, Dense *dense, const char *name, WeightBits bits, int depth,
                  int outputs)
{
    load_dense(loader, dense, name, depth / weights_per_byte(bits), outputs);
    dense->depth *= weights_per_byte(bits);
    dense->bits = bits;
    loader_require(loader, dense->depth % ROTATION == 0 && dense->depth <= MAX_CHANNELS,
                   NAME("the depth of %s", name));
    if (model_file_has(loader->file, NAME("%s.offset", name)))
        load_floats(loader, &dense->offset, NAME("%s.offset", name),
                    SHAPE(ARRAY_F32, dense->outputs));
    if (model_file_has(loader->file, NAME("%s.balance", name)))
        load_floats(loader, &dense->balance, NAME("%s.balance", name),
                    SHAPE(ARRAY_F32, dense->depth));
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
            *wanted->values = arena_take(arena, wanted->size);
    }
}

static void take_rows(Arena *arena, gpointer data)
{
    Wanted *wanted = data;
    wanted->rows = arena_take(arena, wanted->size);
}

static void read_wanted(gconstpointer data, int task, int thread)
{
    Loader *loader = (Loader *)data;
    const ModelFile *file = loader->file;
    Wanted *wanted = &g_array_index(loader->wanted, Wanted, task);
    Dense *dense = wanted->dense;
    if (!dense) {
        model_file_read(file, wanted->name, (gpointer)*wanted->values, &wanted->error);
        return;
    }
    if (arena_lay_out(&loader->scratch[thread], take_rows, wanted, &wanted->error) &&
        model_file_read(file, NAME("%s.bias", wanted->name), dense->bias, &wanted->error) &&
        model_file_read(file, NAME("%s.scale", wanted->name), dense->scale, &wanted->error) &&
        model_file_read(file, NAME("%s.weights", wanted->name), wanted->rows, &wanted->error))
        dense_set_weights(dense, wanted->rows);
}

gboolean loader_finish(Loader *loader, const Compute *compute, Arena *arena, GError **error)
{
    loader->kernels = compute->kernels;
    guint64 total = 0;
    for (guint i = 0; i < loader->wanted->len; i++)
        total += g_array_index(loader->wanted, Wanted, i).size;
    loader_require(loader, total <= (guint64)MAX_GIB << 30,
                   "a model of more than " G_STRINGIFY(MAX_GIB) " GiB");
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
