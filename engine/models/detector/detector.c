#include "models/detector/detector.h"

#include "models/detector/backbone.h"
#include "models/detector/heads.h"
#include "models/detector/transformer.h"
#include "ops/resize.h"
#include "runtime/executor.h"

#include <math.h>

struct Detector {
    Backbone backbone;
    Transformer transformer;
    Heads heads;
    DetectorFeatures features;
    Arena weights, resize_scratch;

    /* A run yields to more urgent ones, and each that is under way has its own. */
    Arena activations[N_RANKS];
    int runs;
};

static const OasisSourceFile files[] = {
    {"config.json", 4592, "e7bcf3992363f27717a863f14b193140ad2e41d4338ee012730e58a92cae17e6"},
    {"model.safetensors", 166587896,
     "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"},
};

const OasisModelSource detector_source = {"detector", "facebook/detr-resnet-50",
                                          "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", files,
                                          G_N_ELEMENTS(files)};

gboolean detector_pack(const char *folder, const char *path, GError **error)
{
    g_autofree char *weights_path = g_build_filename(folder, "model.safetensors", NULL);
    g_autoptr(JsonObject) config = packer_read_json(folder, "config.json", error);
    g_autoptr(Safetensors) source = config ? safetensors_open(weights_path, error) : NULL;
    g_autoptr(Safetensors) ranges =
        source ? safetensors_open_built_in("detector/ranges.safetensors", error) : NULL;
    if (!ranges)
        return FALSE;

    g_autoptr(ModelWriter) writer = model_writer_new();
    Packer packer = {source, ranges, writer};
    g_autofree char *features_range = backbone_pack(&packer);
    transformer_pack(&packer, config, features_range);
    heads_pack(&packer, config);
    if (!packer.error)
        return model_writer_save(writer, path, error);
    g_propagate_error(error, packer.error);
    return FALSE;
}

Detector *detector_load(const Compute *compute, const char *path, GError **error)
{
    g_autoptr(ModelFile) file = model_file_open(path, error);
    if (!file)
        return NULL;
    g_autoptr(Detector) detector = g_new0(Detector, 1);
    g_autoptr(Loader) loader = loader_new(file);
    JsonObject *config = model_file_config(file);
    backbone_load(&detector->backbone, loader);
    transformer_load(&detector->transformer, loader, config,
                     detector->backbone.stages[BACKBONE_STAGES - 1].channels);
    heads_load(&detector->heads, loader, config, detector->transformer.channels);
    if (!loader_finish(loader, compute, &detector->weights, error))
        return NULL;
    return g_steal_pointer(&detector);
}

void detector_free(Detector *detector)
{
    heads_clear(&detector->heads);
    arena_clear(&detector->weights);
    for (int i = 0; i < N_RANKS; i++)
        arena_clear(&detector->activations[i]);
    arena_clear(&detector->resize_scratch);
    g_free(detector);
}

const char *const *detector_names(const Detector *detector)
{
    return detector->heads.names;
}

const DetectorFeatures *detector_features(const Detector *detector)
{
    return &detector->features;
}

ByteScale detector_map_scale(const Detector *detector, int map, int *channels)
{
    gboolean is_stage = map < BACKBONE_STAGES;
    *channels = is_stage ? detector->backbone.stages[map].channels : detector->transformer.channels;
    return is_stage ? detector->backbone.stages[map].result : detector->transformer.memory_plain;
}

typedef struct {
    const Detector *detector;
    const Compute *compute;
    BackboneMemory backbone;
    TransformerMemory transformer;
    HeadsMemory heads;
} Memory;

static void lay_out(Arena *arena, gpointer data)
{
    Memory *memory = data;
    const Detector *detector = memory->detector;
    backbone_take_memory(&detector->backbone, memory->compute, &memory->backbone, arena);
    transformer_take_memory(&detector->transformer, memory->compute, &memory->transformer, arena);
    heads_take_memory(&detector->heads, detector->transformer.n_queries, &memory->heads, arena);
}

/* One side, in the backbone's cells, of a picture with the area of a 4:3 one that is `size` wide.
 * `ratio` is this side over the other. */
static int working_cells(int size, double ratio)
{
    double area = 0.75 * size * size / (BACKBONE_STRIDE * BACKBONE_STRIDE);
    return (int)lround(CLAMP(sqrt(area * ratio), 1, area));
}

GArray *detector_run(Detector *detector, const Compute *compute, const OasisPicture *picture,
                     const DetectorQuery *query, GError **error)
{
    int size = query->size;
    double aspect = picture_aspect(picture);
    int across = working_cells(size, aspect), down = working_cells(size, 1 / aspect);
    Memory memory = {
        detector, compute, {across * BACKBONE_STRIDE, down * BACKBONE_STRIDE}, {across, down}};
    if (!arena_lay_out(&detector->activations[detector->runs], lay_out, &memory, error))
        return NULL;

    Tensor input = backbone_input(&memory.backbone);
    if (!resize_picture(compute, picture, &detector->resize_scratch, &input, error))
        return NULL;
    observe(compute, "input", 0, &input);
    DetectorFeatures features = {input};
    Tensor *maps = features.maps, *encoded = &maps[BACKBONE_STAGES];
    detector->runs++;
    backbone_run(&detector->backbone, compute, &memory.backbone, maps);
    detector->runs--;
    Tensor tokens = transformer_run(&detector->transformer, compute, &memory.transformer,
                                    &maps[BACKBONE_STAGES - 1]);
    heads_run(&detector->heads, compute, &memory.heads, &tokens);
    if (team_check_cancelled(compute->team, error))
        return NULL;

    *encoded = memory.transformer.memory_plain;
    encoded->width = across;
    encoded->height = down;
    encoded->row_step = across * encoded->pixel_step;
    detector->features = features;
    heads_favour(&detector->heads, &memory.heads, query->favoured, query->bonus);
    return heads_read(&detector->heads, &memory.heads);
}
