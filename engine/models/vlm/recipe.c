/* From the published files of an Idefics3 model, such as SmolVLM, to a .oasis file. */
#include "models/names.h"
#include "models/vlm/block.h"
#include "models/vlm/tokenizer.h"
#include "models/vlm/vlm.h"
#include "runtime/json-input.h"

#include <math.h>

#define LAYERS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const OasisSourceFile files[] = {
    {"config.json", 7353, "b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52"},
    {"tokenizer.json", 3548256, "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a"},
    {"model.safetensors", 513028808,
     "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e"},
};

const OasisModelSource vlm_source = {"vlm", "HuggingFaceTB/SmolVLM-256M-Instruct",
                                     "d039ab0d4b9311b617e8ffec1d06c8464364aeb3", files,
                                     G_N_ELEMENTS(files)};

/* What the publisher calls the parts of a stack. */
typedef struct {
    const char *name, *config, *epsilon, *key_heads, *layers, *final_norm;
    const char *attention_norm, *mlp_norm, *output, *gate, *expand, *contract;
    WeightBits bits;
} StackNames;

static const StackNames tower = {.name = "tower",
                                 .config = "vision_config",
                                 .epsilon = "layer_norm_eps",
                                 .key_heads = "num_attention_heads",
                                 .layers = "model.vision_model.encoder.layers",
                                 .final_norm = "model.vision_model.post_layernorm",
                                 .attention_norm = "layer_norm1",
                                 .mlp_norm = "layer_norm2",
                                 .output = "out_proj",
                                 .expand = "fc1",
                                 .contract = "fc2",
                                 .bits = TOWER_BITS};

static const StackNames decoder = {.name = "decoder",
                                   .config = "text_config",
                                   .epsilon = "rms_norm_eps",
                                   .key_heads = "num_key_value_heads",
                                   .layers = "model.text_model.layers",
                                   .final_norm = "model.text_model.norm",
                                   .attention_norm = "input_layernorm",
                                   .mlp_norm = "post_attention_layernorm",
                                   .output = "o_proj",
                                   .gate = "gate_proj",
                                   .expand = "up_proj",
                                   .contract = "down_proj",
                                   .bits = DECODER_BITS};

/* `section` is NULL for the top level. 0 if there is no such number. */
static double published_number(JsonObject *config, const char *section, const char *name)
{
    JsonObject *object =
        section ? json_input_object(json_object_get_member(config, section)) : config;
    JsonNode *node = object ? json_object_get_member(object, name) : NULL;
    return node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_double(node) : 0;
}

static int keep_number(Packer *packer, const char *name, double number)
{
    packer_require(packer, number >= 1 && number <= G_MAXINT, NAME("this model's %s", name));
    int whole = packer->error ? 0 : (int)lrint(number);
    json_object_set_int_member(model_writer_config(packer->writer), name, whole);
    return whole;
}

static void pack_block(Packer *packer, const StackNames *names, int index)
{
    const char *ours = NAME("%s.%d", names->name, index);
    const char *theirs = NAME("%s.%d", names->layers, index);
    pack_norm(packer, NAME("%s.attention_norm", ours),
              NAME("%s.%s", theirs, names->attention_norm));
    pack_norm(packer, NAME("%s.mlp_norm", ours), NAME("%s.%s", theirs, names->mlp_norm));
    pack_rotated(packer, NAME("%s.inputs", ours), names->bits,
                 LAYERS(NAME("%s.self_attn.q_proj", theirs), NAME("%s.self_attn.k_proj", theirs),
                        NAME("%s.self_attn.v_proj", theirs)));
    pack_rotated(packer, NAME("%s.output", ours), names->bits,
                 LAYERS(NAME("%s.self_attn.%s", theirs, names->output)));
    const char *expand = NAME("%s.mlp.%s", theirs, names->expand);
    pack_rotated(packer, NAME("%s.expand", ours), names->bits,
                 names->gate ? LAYERS(NAME("%s.mlp.%s", theirs, names->gate), expand)
                             : LAYERS(expand));
    pack_rotated(packer, NAME("%s.contract", ours), names->bits,
                 LAYERS(NAME("%s.mlp.%s", theirs, names->contract)));
}

static void pack_stack(Packer *packer, JsonObject *config, const StackNames *names)
{
    const char *const sizes[][2] = {{"heads", "num_attention_heads"},
                                    {"key_heads", names->key_heads},
                                    {"inner", "intermediate_size"}};
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
        keep_number(packer, NAME("%s_%s", names->name, sizes[i][0]),
                    published_number(config, names->config, sizes[i][1]));
    keep_number(packer, NAME("%s_inverse_epsilon", names->name),
                1 / published_number(config, names->config, names->epsilon));
    int layers = keep_number(packer, NAME("%s_layers", names->name),
                             published_number(config, names->config, "num_hidden_layers"));
    for (int i = 0; i < layers && !packer->error; i++)
        pack_block(packer, names, i);
    pack_norm(packer, NAME("%s.final_norm", names->name), names->final_norm);
}

static void pack_patches(Packer *packer)
{
    const Range pixels = {3, (float[]){-1, -1, -1}, (float[]){1, 1, 1}, (float[]){0, 0, 0}};
    LayerSource patches = {"model.vision_model.embeddings.patch_embedding", .input = &pixels};
    pack_dense(packer, "tower.patches", &patches, 1, NULL);
    Shape shape = SHAPE(ARRAY_F32, 0, 0);
    g_autofree float *positions =
        packer_read(packer, "model.vision_model.embeddings.position_embedding", "weight", &shape);
    packer_write(packer, "tower", "positions", shape, positions);
}

/* Softmax ignores what all tokens share, so that need not use up the levels. */
static void remove_mean_row(float *rows, int count, int depth)
{
    g_autofree double *sums = g_new0(double, depth);
    for (gsize i = 0; i < (gsize)count * depth; i += depth)
        for (int k = 0; k < depth; k++)
            sums[k] += rows[i + k];
    for (gsize i = 0; i < (gsize)count * depth; i += depth)
        for (int k = 0; k < depth; k++)
            rows[i + k] -= (float)(sums[k] / count);
}

/* Returns the size of the vocabulary. */
static int pack_logits(Packer *packer)
{
    Shape shape = SHAPE(ARRAY_F32, 0, 0);
    g_autofree float *rows = packer_read(packer, "lm_head", "weight", &shape);
    int size = shape.dims[0], depth = shape.dims[1];
    packer_require(packer, depth % ROTATION == 0, "the decoder's width");
    g_autofree float *balance = pack_balance(packer, "rough_logits", depth);
    if (packer->error)
        return 0;
    remove_mean_row(rows, size, depth);
    g_auto(QuantizedLayer) exact = quantize_rotated(rows, balance, size, depth, BITS_8);
    g_auto(QuantizedLayer) rough = quantize_rotated(rows, balance, size, depth, BITS_4);
    pack_quantized(packer, "logits", &exact);
    pack_quantized(packer, "rough_logits", &rough);
    return size;
}

gboolean vlm_pack(const char *folder, const char *path, GError **error)
{
    g_autofree char *weights_path = g_build_filename(folder, "model.safetensors", NULL);
    g_autoptr(JsonObject) config = packer_read_json(folder, "config.json", error);
    g_autoptr(JsonObject) tokens =
        config ? packer_read_json(folder, "tokenizer.json", error) : NULL;
    g_autoptr(Safetensors) source = tokens ? safetensors_open(weights_path, error) : NULL;
    g_autoptr(Safetensors) balances =
        source ? safetensors_open_built_in("vlm/balances.safetensors", error) : NULL;
    if (!balances)
        return FALSE;

    g_autoptr(ModelWriter) writer = model_writer_new();
    model_writer_stop_deflating(writer); /* inflating would double the cold start */
    Packer packer = {source, balances, writer};
    keep_number(&packer, "patch_size", published_number(config, tower.config, "patch_size"));
    keep_number(&packer, "image_size", published_number(config, tower.config, "image_size"));
    keep_number(&packer, "scale_factor", published_number(config, NULL, "scale_factor"));
    keep_number(&packer, "rope_theta", published_number(config, decoder.config, "rope_theta"));
    for (int mark = 0; mark < N_MARKS; mark++)
        keep_number(&packer, vlm_marks[mark], (double)tokenizer_special(tokens, vlm_marks[mark]));

    tokenizer_pack(&packer, tokens, pack_logits(&packer));
    pack_rotated(&packer, "embeddings", BITS_8, LAYERS("model.text_model.embed_tokens"));
    pack_patches(&packer);
    pack_stack(&packer, config, &tower);
    pack_rotated(&packer, "connector", BITS_8, LAYERS("model.connector.modality_projection.proj"));
    pack_stack(&packer, config, &decoder);
    if (!packer.error)
        return model_writer_save(writer, path, error);
    g_propagate_error(error, packer.error);
    return FALSE;
}
