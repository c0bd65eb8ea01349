#include "models/detector/backbone.h"

#include "models/names.h"
#include "ops/pool.h"
#include "ops/winograd.h"

#include <math.h>

#define STEM_SIZE 7
#define STEM_BORDER (STEM_SIZE / 2)
#define INPUT_CHANNELS 4

static int block_stride(int stage, int block)
{
    return stage > 0 && block == 0 ? 2 : 1;
}

/* Packing. A range has the name of the layer that gives it. All blocks of a stage share one set of
 * steps, so that residuals add in place; only their means differ. */

#define SOURCE "model.backbone.conv_encoder.model."

static void pack_block(Packer *packer, const char *name, const char *source, const char *input,
                       gboolean has_shortcut)
{
    const char *reduce = NAME("%s.reduce", name), *spatial = NAME("%s.spatial", name),
               *expand = NAME("%s.expand", name);
    LayerSource layers[] = {
        {NAME("%s.conv1", source), NAME("%s.bn1", source), input},
        {NAME("%s.conv2", source), NAME("%s.bn2", source), reduce},
        {NAME("%s.conv3", source), NAME("%s.bn3", source), spatial},
        {NAME("%s.downsample.0", source), NAME("%s.downsample.1", source), input},
    };
    pack_dense(packer, reduce, &layers[0], 1, reduce);
    pack_dense(packer, spatial, &layers[1], 1, spatial);
    pack_dense(packer, expand, &layers[2], has_shortcut ? 2 : 1, expand);
}

char *backbone_pack(Packer *packer)
{
    pack_byte_scale(packer, "input");
    pack_dense(packer, "stem", &(LayerSource){SOURCE "conv1", SOURCE "bn1", "input"}, 1, "stem");
    char *input = g_strdup("stem");
    for (int stage = 0; stage < BACKBONE_STAGES; stage++) {
        for (int block = 0;; block++) {
            const char *name = NAME("stage.%d.%d", stage, block);
            const char *source = NAME(SOURCE "layer%d.%d", stage + 1, block);
            if (block && !safetensors_has(packer->source, NAME("%s.conv1.weight", source)))
                break;
            pack_block(packer, name, source, input, block == 0);
            g_free(input);
            input = g_strconcat(name, ".expand", NULL);
        }
        pack_byte_scale_as(packer, NAME("stage.%d.result", stage), input);
    }
    return input;
}

void backbone_load(Backbone *backbone, Loader *loader)
{
    load_byte_scale(loader, &backbone->input, "input", 3);
    load_dense(loader, &backbone->stem, "stem", STEM_SIZE * STEM_SIZE * INPUT_CHANNELS, 0);
    int channels = backbone->stem.outputs;
    for (int stage = 0; stage < BACKBONE_STAGES; stage++) {
        for (int i = 0;; i++) {
            const char *name = NAME("stage.%d.%d", stage, i);
            if (i && !loader_has_dense(loader, NAME("%s.reduce", name)))
                break;
            loader_require(loader, i < MAX_STAGE_BLOCKS, name);
            if (i == MAX_STAGE_BLOCKS)
                break;
            Bottleneck *block = &backbone->stages[stage].blocks[backbone->stages[stage].n_blocks++];
            load_dense(loader, &block->reduce, NAME("%s.reduce", name), channels, 0);
            load_dense(loader, &block->spatial, NAME("%s.spatial", name), 9 * block->reduce.outputs,
                       0);
            /* The last stage's sides may be odd, and its weights would outgrow the cache. */
            if (block_stride(stage, i) == 1 && stage < BACKBONE_STAGES - 1)
                winograd_prefer(&block->spatial);
            load_dense(loader, &block->expand, NAME("%s.expand", name),
                       block->spatial.outputs + (i ? 0 : channels), i ? channels : 0);
            channels = block->expand.outputs;
        }
        backbone->stages[stage].channels = channels;
        load_byte_scale(loader, &backbone->stages[stage].result, NAME("stage.%d.result", stage),
                        channels);
    }
}

/* Running. */

void backbone_take_memory(const Backbone *backbone, const Compute *compute, BackboneMemory *memory,
                          Arena *arena)
{
    int width = memory->width / 4, height = memory->height / 4;
    gsize stem[BACKBONE_STAGES] = {
        tensor_bytes_size(2 * width, 2 * height, backbone->stem.outputs, 0),
        tensor_bytes_size(width, height, backbone->stem.outputs, 0)};
    gsize reduced = 0, mixed = 0;
    for (int stage = 0; stage < BACKBONE_STAGES; stage++) {
        for (int i = 0; i < backbone->stages[stage].n_blocks; i++) {
            const Bottleneck *block = &backbone->stages[stage].blocks[i];
            reduced = MAX(reduced, tensor_bytes_size(width, height, block->reduce.outputs, 1));
            width /= block_stride(stage, i);
            height /= block_stride(stage, i);
            mixed = MAX(mixed, tensor_bytes_size(width, height, block->spatial.outputs, 0));
        }
        gsize stream = tensor_bytes_size(width, height, backbone->stages[stage].channels, 0);
        memory->streams[stage] = arena_take(arena, MAX(stream, stem[stage]));
    }
    memory->input = arena_take(
        arena, tensor_bytes_size(memory->width, memory->height, INPUT_CHANNELS, STEM_BORDER));
    memory->reduced = arena_take(arena, reduced);
    memory->mixed = arena_take(arena, mixed);
    memory->scratch = arena_take(arena, winograd_scratch_size(compute));
}

Tensor backbone_input(const BackboneMemory *memory)
{
    return tensor_bytes(memory->input, memory->width, memory->height, INPUT_CHANNELS, STEM_BORDER);
}

static Tensor run_stem(const Backbone *backbone, const Compute *compute,
                       const BackboneMemory *memory)
{
    /* The model pads with zeros after normalising, which is the mean colour. */
    guint8 padding[INPUT_CHANNELS] = {0};
    for (int c = 0; c < 3; c++)
        padding[c] = (guint8)lrintf(backbone->input.offset[c]);
    Tensor input = backbone_input(memory);
    tensor_fill_border(&input, STEM_BORDER, padding);

    int channels = backbone->stem.outputs;
    Tensor wide = tensor_bytes(memory->streams[0], input.width / 2, input.height / 2, channels, 0);
    Tensor pooled = tensor_bytes(memory->streams[1], wide.width / 2, wide.height / 2, channels, 0);
    Window window = window_square(&input, STEM_SIZE, 2);
    convolve(compute, &backbone->stem, &window, 1, NULL, &wide);
    max_pool(compute, &wide, &pooled);
    return pooled;
}

/* With `stage_memory` the block starts a stage there; otherwise it adds to its input. */
static Tensor run_block(const Bottleneck *block, const Compute *compute,
                        const BackboneMemory *memory, const Tensor *input, int stride,
                        guint8 *stage_memory)
{
    int width = input->width / stride, height = input->height / stride;
    Tensor reduced =
        tensor_bytes(memory->reduced, input->width, input->height, block->reduce.outputs, 1);
    Tensor mixed = tensor_bytes(memory->mixed, width, height, block->spatial.outputs, 0);
    Tensor output =
        stage_memory ? tensor_bytes(stage_memory, width, height, block->expand.outputs, 0) : *input;

    team_yield(compute->team);
    tensor_fill_border(&reduced, 1, NULL);
    linear(compute, &block->reduce, input, NULL, &reduced);
    Window window = window_square(&reduced, 3, stride);
    if (block->spatial.is_winograd)
        winograd_convolve(compute, &block->spatial, &reduced, memory->scratch, &mixed);
    else
        convolve(compute, &block->spatial, &window, 1, NULL, &mixed);
    if (stage_memory) {
        Window both[] = {window_square(&mixed, 1, 1), window_square(input, 1, stride)};
        convolve(compute, &block->expand, both, 2, NULL, &output);
    } else {
        linear(compute, &block->expand, &mixed, input, &output);
    }
    return output;
}

void backbone_run(const Backbone *backbone, const Compute *compute, const BackboneMemory *memory,
                  Tensor stages[BACKBONE_STAGES])
{
    Tensor features = run_stem(backbone, compute, memory);
    observe(compute, "stem", 0, &features);
    for (int stage = 0; stage < BACKBONE_STAGES; stage++) {
        for (int i = 0; i < backbone->stages[stage].n_blocks; i++)
            features = run_block(&backbone->stages[stage].blocks[i], compute, memory, &features,
                                 block_stride(stage, i), i ? NULL : memory->streams[stage]);
        observe(compute, "stage", stage, &features);
        stages[stage] = features;
    }
}
