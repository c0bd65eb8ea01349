#include "models/masks/mask-head.h"

#include "models/names.h"
#include "models/packer.h"
#include "ops/convolution.h"
#include "ops/sample.h"

#define MARGIN 0.125f
#define HALF_GRID (MASK_GRID / 2)
#define LEVELS 3

/* Three levels down and three up, of two layers each. */
static const struct {
    const char *name, *input_range;
    int size, stride, side; /* the side of the result */
} unet[] = {
    {"down.0.0", "coarse", 1, 1, HALF_GRID},       {"down.0.1", "down.0.0", 3, 1, HALF_GRID},
    {"down.1.0", "down.0.1", 3, 2, HALF_GRID / 2}, {"down.1.1", "down.1.0", 3, 1, HALF_GRID / 2},
    {"down.2.0", "down.1.1", 3, 2, HALF_GRID / 4}, {"down.2.1", "down.2.0", 3, 1, HALF_GRID / 4},
    {"up.0.0", "up.0.input", 1, 1, HALF_GRID / 2}, {"up.0.1", "up.0.0", 3, 1, HALF_GRID / 2},
    {"up.1.0", "up.1.input", 1, 1, HALF_GRID},     {"up.1.1", "up.1.0", 3, 1, HALF_GRID},
    {"up.2.0", "up.2.input", 1, 1, MASK_GRID},     {"up.2.1", "up.2.0", 3, 1, MASK_GRID},
};

/* The layers: the U-Net's, its logit, and a projection of each map to its principal components. */
enum {
    LOGIT = G_N_ELEMENTS(unet),
    PROJECTIONS,
    N_LAYERS = PROJECTIONS + DETECTOR_MAPS
};

struct MaskHead {
    Dense layers[N_LAYERS];
    Tensor names, places; /* learnt hints: a row for each class, and a map of the region */
    Arena weights, activations;
};

typedef struct {
    const Detector *detector;
    const Kernels *kernels;
    MaskHead *head;
    Packer packers[N_LAYERS]; /* one each, for their errors */
    QuantizedLayer layers[N_LAYERS];
} Loading;

static QuantizedLayer quantize_projection(Packer *packer, const Detector *detector, int map)
{
    const char *name = NAME("project.%d", map);
    int channels = 0;
    ByteScale bytes = detector_map_scale(detector, map, &channels);
    g_autofree float *mean = packer_read(packer, name, "input_mean", &SHAPE(ARRAY_F32, channels));
    g_autofree float *low = g_new(float, channels), *high = g_new(float, channels);
    for (int c = 0; c < channels; c++) {
        low[c] = -bytes.offset[c] / bytes.scale[c];
        high[c] = low[c] + 255 / bytes.scale[c];
    }
    LayerSource source = {name, .input = &(Range){channels, low, high, mean}};
    return packer_quantize(packer, &source, 1, name);
}

static void quantize_task(gconstpointer data, int i, int thread)
{
    Loading *loading = (Loading *)data;
    Packer *packer = &loading->packers[i];
    if (i < LOGIT) {
        const char *name = unet[i].name;
        LayerSource source = {NAME("%s.conv", name), NAME("%s.norm", name), unet[i].input_range};
        loading->layers[i] = packer_quantize(packer, &source, 1, name);
    } else if (i == LOGIT) {
        LayerSource source = {"logit", NULL, unet[LOGIT - 1].name};
        loading->layers[i] = packer_quantize(packer, &source, 1, NULL);
    } else {
        loading->layers[i] = quantize_projection(packer, loading->detector, i - PROJECTIONS);
    }
    packer_require_memory(packer, loading->layers[i].weights);
}

static void take_weights(Arena *arena, gpointer data)
{
    Loading *loading = data;
    for (int i = 0; i < N_LAYERS; i++) {
        loading->head->layers[i] = (Dense){loading->layers[i].outputs, loading->layers[i].depth};
        dense_take_memory(&loading->head->layers[i], loading->kernels, arena);
    }
}

static gboolean read_hint(const Safetensors *file, const char *name, Tensor *hint, GError **error)
{
    Shape shape = SHAPE(ARRAY_U8, 0, 0, 0);
    guint8 *bytes = safetensors_read(file, name, &shape, error);
    if (bytes)
        *hint = tensor_bytes(bytes, shape.dims[1], shape.dims[0], shape.dims[2], 0);
    return bytes != NULL;
}

MaskHead *mask_head_new(const Compute *compute, const Detector *detector, GError **error)
{
    g_autoptr(Safetensors) file = safetensors_open_built_in("masks/head.safetensors", error);
    g_autoptr(MaskHead) head = g_new0(MaskHead, 1);
    if (!file || !read_hint(file, "names.bytes", &head->names, error) ||
        !read_hint(file, "places.bytes", &head->places, error))
        return NULL;

    Loading loading = {detector, compute->kernels, head};
    for (int i = 0; i < N_LAYERS; i++)
        loading.packers[i] = (Packer){file, file};
    team_for(compute->team, N_LAYERS, quantize_task, &loading);
    gboolean loaded = !team_check_cancelled(compute->team, error) &&
                      arena_lay_out(&head->weights, take_weights, &loading, error);
    for (int i = 0; i < N_LAYERS; i++) {
        g_autoptr(GError) cause = loading.packers[i].error;
        g_auto(QuantizedLayer) layer = loading.layers[i];
        if (loaded && cause) {
            g_propagate_error(error, g_steal_pointer(&cause));
            loaded = FALSE;
        } else if (loaded) {
            dense_set_weights(&head->layers[i], layer.weights);
            memcpy(head->layers[i].bias, layer.bias, layer.outputs * sizeof *layer.bias);
            memcpy(head->layers[i].scale, layer.scale, layer.outputs * sizeof *layer.scale);
        }
    }
    return loaded ? g_steal_pointer(&head) : NULL;
}

void mask_head_free(MaskHead *head)
{
    g_free(head->names.data);
    g_free(head->places.data);
    arena_clear(&head->weights);
    arena_clear(&head->activations);
    g_free(head);
}

typedef struct {
    const MaskHead *head;
    const Compute *compute;
    const DetectorFeatures *features;
    Tensor results[N_LAYERS];
    guint8 *joined;
} Pass;

static Tensor take_bytes(Arena *arena, int width, int height, int channels, int border)
{
    guint8 *memory = arena_take(arena, tensor_bytes_size(width, height, channels, border));
    return memory ? tensor_bytes(memory, width, height, channels, border) : (Tensor){0};
}

static void take_activations(Arena *arena, gpointer data)
{
    Pass *pass = data;
    const Dense *layers = pass->head->layers;
    gsize joined = 0;
    for (int i = 0; i < LOGIT; i++) {
        pass->results[i] = take_bytes(arena, unet[i].side, unet[i].side, layers[i].outputs, 1);
        if (unet[i].size == 1)
            joined = MAX(joined, tensor_bytes_size(unet[i].side, unet[i].side, layers[i].depth, 0));
    }
    pass->joined = arena_take(arena, joined);
    pass->results[LOGIT] =
        take_bytes(arena, MASK_GRID, MASK_GRID, layers[LOGIT].outputs * (int)sizeof(float), 0);
    pass->results[LOGIT].channels = layers[LOGIT].outputs;
    pass->results[LOGIT].is_float = TRUE;
    for (int i = PROJECTIONS; i < N_LAYERS; i++) {
        const Tensor *map = &pass->features->maps[i - PROJECTIONS];
        pass->results[i] = take_bytes(arena, map->width, map->height, layers[i].outputs, 0);
    }
}

static const Tensor *run_layer(const Pass *pass, int i, const Tensor *input)
{
    Window window = window_square(input, unet[i].size, unet[i].stride);
    convolve(pass->compute, &pass->head->layers[i], &window, 1, NULL, &pass->results[i]);
    return &pass->results[i];
}

static const Tensor *run_level(const Pass *pass, int level, const Tensor *input)
{
    return run_layer(pass, 2 * level + 1, run_layer(pass, 2 * level, input));
}

static const Tensor *join_and_run_level(const Pass *pass, int level, const Cutout *parts, int count)
{
    int side = unet[2 * level].side;
    Tensor joined = tensor_bytes(pass->joined, side, side, pass->head->layers[2 * level].depth, 0);
    sample_and_join(pass->compute, parts, count, &joined);
    return run_level(pass, level, &joined);
}

static void run_object(const Pass *pass, const Detection *detection, MaskLogits *mask)
{
    const MaskHead *head = pass->head;
    const Tensor *maps = &pass->results[PROJECTIONS];
    OasisBox box = detection->box;
    float across = (box.right - box.left) * MARGIN, down = (box.bottom - box.top) * MARGIN;
    OasisBox region = {box.left - across, box.top - down, box.right + across, box.bottom + down};
    Tensor name = head->names;
    name.data = tensor_at(&name, 0, MIN(detection->label, name.height - 1));
    name.height = 1;

    Cutout coarse[] = {{&maps[1], region}, {&maps[2], region},  {&maps[3], region},
                       {&maps[4], region}, cutout_whole(&name), cutout_whole(&head->places)};
    const Tensor *skips[LEVELS] = {join_and_run_level(pass, 0, coarse, G_N_ELEMENTS(coarse))};
    for (int level = 1; level < LEVELS; level++)
        skips[level] = run_level(pass, level, skips[level - 1]);

    const Tensor *values = skips[LEVELS - 1];
    for (int up = 0; up < LEVELS - 1; up++) {
        Cutout parts[] = {cutout_whole(values), cutout_whole(skips[LEVELS - 2 - up])};
        values = join_and_run_level(pass, LEVELS + up, parts, G_N_ELEMENTS(parts));
    }
    Cutout fine[] = {cutout_whole(values), {&pass->features->picture, region}, {&maps[0], region}};
    values = join_and_run_level(pass, 2 * LEVELS - 1, fine, G_N_ELEMENTS(fine));

    Window window = window_square(values, 3, 1);
    convolve(pass->compute, &head->layers[LOGIT], &window, 1, NULL, &pass->results[LOGIT]);
    mask->region = region;
    for (int y = 0; y < MASK_GRID; y++)
        for (int x = 0; x < MASK_GRID; x++)
            mask->logits[y][x] = *(const float *)tensor_at(&pass->results[LOGIT], x, y);
}

gboolean mask_head_run(MaskHead *head, const Compute *compute, const DetectorFeatures *features,
                       const Detection *detections, guint count, MaskLogits *masks, GError **error)
{
    Pass pass = {head, compute, features};
    if (!arena_lay_out(&head->activations, take_activations, &pass, error))
        return FALSE;
    for (int i = 0; i < LOGIT; i++)
        tensor_fill_border(&pass.results[i], 1, NULL);
    for (int i = PROJECTIONS; i < N_LAYERS; i++)
        linear(compute, &head->layers[i], &features->maps[i - PROJECTIONS], NULL, &pass.results[i]);
    for (guint i = 0; i < count; i++)
        run_object(&pass, &detections[i], &masks[i]);
    return !team_check_cancelled(compute->team, error);
}
