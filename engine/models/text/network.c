#include "models/text/network.h"

#include "runtime/error.h"

/* As wide as any layer's padding, so that a residual always has its output's steps. */
#define BORDER 3

typedef struct {
    Network *network;
    const Kernels *kernels;
} Loading;

static void lay_out_weights(Arena *arena, gpointer data)
{
    const Loading *loading = data;
    for (int i = 0; i < loading->network->n_layers; i++)
        dense_take_memory(&loading->network->layers[i], loading->kernels, arena);
}

static gpointer read_part(const Safetensors *file, int layer, const char *part, Shape shape,
                          GError **error)
{
    g_autofree char *name = g_strdup_printf("%d.%s", layer, part);
    return safetensors_read(file, name, &shape, error);
}

static gboolean read_layer(Dense *dense, const Safetensors *file, int index, GError **error)
{
    int outputs = dense->outputs;
    g_autofree gint32 *bias = read_part(file, index, "bias", SHAPE(ARRAY_I32, outputs), error);
    g_autofree float *scale =
        bias ? read_part(file, index, "scale", SHAPE(ARRAY_F32, outputs), error) : NULL;
    Shape rows = SHAPE(ARRAY_I8, outputs, dense_row_size(dense));
    g_autofree gint8 *weights = scale ? read_part(file, index, "weights", rows, error) : NULL;
    if (!weights)
        return FALSE;
    memcpy(dense->bias, bias, outputs * sizeof *bias);
    memcpy(dense->scale, scale, outputs * sizeof *scale);
    dense_set_weights(dense, weights);
    return TRUE;
}

gboolean network_load(Network *network, const Safetensors *file, int block, const Kernels *kernels,
                      GError **error)
{
    Shape table = SHAPE(ARRAY_I32, 0, sizeof(LayerShape) / sizeof(gint32));
    g_autofree LayerShape *shapes = safetensors_read(file, "layers", &table, error);
    if (!shapes)
        return FALSE;
    if (table.dims[0] > MAX_LAYERS)
        return FAIL(error, MODEL, "a text network has more than %d layers", MAX_LAYERS);

    network->block = block;
    network->n_layers = table.dims[0];
    for (int i = 0, channels = block * block; i < network->n_layers; i++) {
        const LayerShape *shape = &shapes[i];
        if (MAX(shape->padding_x, shape->padding_y) > BORDER)
            return FAIL(error, MODEL, "layer %d of a text network is padded too widely", i);
        network->shapes[i] = *shape;
        network->layers[i] = (Dense){.outputs = shape->outputs,
                                     .depth = shape->height * shape->width * channels,
                                     .bits = shape->bits == 2 ? BITS_2 : BITS_8};
        channels = shape->outputs;
    }
    if (!arena_lay_out(&network->weights, lay_out_weights, &(Loading){network, kernels}, error))
        return FALSE;
    for (int i = 0; i < network->n_layers; i++)
        if (!read_layer(&network->layers[i], file, i, error))
            return FALSE;
    return TRUE;
}

void network_clear(Network *network)
{
    arena_clear(&network->weights);
    arena_clear(&network->activations);
}

typedef struct {
    const Network *network;
    const Tensor *grey;
    Tensor tensors[MAX_LAYERS + 1]; /* the input of each layer, and the result */
} Pass;

/* Layers write to two buffers in turn, and the last to its own. */
static void lay_out_pass(Arena *arena, gpointer data)
{
    Pass *pass = data;
    const Network *network = pass->network;
    int block = network->block, last = network->n_layers;
    Tensor *tensors = pass->tensors;
    tensors[0] = (Tensor){.width = pass->grey->width / block,
                          .height = pass->grey->height / block,
                          .channels = block * block};
    gsize largest = 0;
    for (int i = 0; i < last; i++) {
        const LayerShape *shape = &network->shapes[i];
        const Tensor *in = &tensors[i];
        largest = MAX(largest, tensor_bytes_size(in->width, in->height, in->channels, BORDER));
        tensors[i + 1] = (Tensor){
            .width = (in->width + 2 * shape->padding_x - shape->width) / shape->stride_x + 1,
            .height = (in->height + 2 * shape->padding_y - shape->height) / shape->stride_y + 1,
            .channels = shape->outputs};
    }

    Tensor *result = &tensors[last];
    result->is_float = TRUE;
    result->pixel_step = result->channels * (ptrdiff_t)sizeof(float);
    result->row_step = result->width * result->pixel_step;
    guint8 *buffers[2];
    buffers[0] = arena_take(arena, largest);
    buffers[1] = arena_take(arena, largest);
    result->data = arena_take(arena, result->height * result->row_step);
    for (int i = 0; result->data && i < last; i++)
        tensors[i] = tensor_bytes(buffers[i % 2], tensors[i].width, tensors[i].height,
                                  tensors[i].channels, BORDER);
}

static inline void fold_pixels(guint8 *to, const guint8 *from, int count, int block)
{
    for (int x = 0; x < count / block; x++)
        memcpy(to + x * block * block, from + x * block, block);
}

static void fold_row(gconstpointer data, int y, int thread)
{
    const Pass *pass = data;
    const Tensor *grey = pass->grey, *blocks = &pass->tensors[0];
    int block = pass->network->block;
    guint8 *to = tensor_at(blocks, 0, y);
    for (int row = y * block; row < (y + 1) * block; row++, to += block) {
        if (block == 4) /* as a constant, it makes each copy one move */
            fold_pixels(to, tensor_at(grey, 0, row), grey->width, 4);
        else
            fold_pixels(to, tensor_at(grey, 0, row), grey->width, block);
    }
}

/* Only what the layer reads: most of the reader's layers have a single row. */
static void clear_padding(const Tensor *input, const LayerShape *shape)
{
    gsize side = (gsize)shape->padding_x * input->channels;
    for (int y = -shape->padding_y; y < input->height + shape->padding_y; y++) {
        gsize middle = y < 0 || y >= input->height ? (gsize)input->width * input->channels : 0;
        memset(tensor_at(input, -shape->padding_x, y), 0, side + middle);
        memset(tensor_at(input, input->width, y), 0, side);
    }
}

gboolean network_run(Network *network, const Compute *compute, const Tensor *grey, Tensor *output,
                     GError **error)
{
    Pass pass = {network, grey};
    if (!arena_lay_out(&network->activations, lay_out_pass, &pass, error))
        return FALSE;
    team_for(compute->team, pass.tensors[0].height, fold_row, &pass);
    for (int i = 0; i < network->n_layers; i++) {
        const LayerShape *shape = &network->shapes[i];
        const Tensor *input = &pass.tensors[i];
        Window window = {input,           shape->width,     shape->height,   shape->stride_x,
                         shape->stride_y, shape->padding_x, shape->padding_y};
        clear_padding(input, shape);
        convolve(compute, &network->layers[i], &window, 1, shape->residual ? input : NULL,
                 &pass.tensors[i + 1]);
    }
    *output = pass.tensors[network->n_layers];
    return !team_check_cancelled(compute->team, error);
}
