#include "models/vlm/block.h"

#include "models/names.h"
#include "ops/byte-attention.h"
#include "runtime/json-input.h"

int config_number(Loader *loader, JsonObject *config, const char *name, int most)
{
    gint64 number = json_input_count(json_object_get_member(config, name));
    gboolean valid = number >= 1 && number <= most;
    loader_require(loader, valid, name);
    return valid ? (int)number : 1;
}

static void load_activation(Activation *activation, Loader *loader, const char *stack,
                            const char *name, int channels, gboolean rms)
{
    *activation = (Activation){APPLY_NORM};
    load_floats(loader, &activation->norm.gain, NAME("%s.%s.gain", stack, name),
                SHAPE(ARRAY_F32, channels));
    if (!rms)
        load_floats(loader, &activation->norm.bias, NAME("%s.%s.bias", stack, name),
                    SHAPE(ARRAY_F32, channels));
}

void stack_load(Stack *stack, Loader *loader, JsonObject *config, const char *name, gboolean gated)
{
    stack->n_blocks = config_number(loader, config, NAME("%s_layers", name), MAX_BLOCKS);
    stack->heads = config_number(loader, config, NAME("%s_heads", name), MAX_HEADS);
    stack->key_heads = config_number(loader, config, NAME("%s_key_heads", name), stack->heads);
    int inner = config_number(loader, config, NAME("%s_inner", name), MAX_CHANNELS);
    float epsilon =
        1.f / (float)config_number(loader, config, NAME("%s_inverse_epsilon", name), G_MAXINT);
    loader_require(loader, stack->heads % stack->key_heads == 0, "that number of heads");
    int channels = stack->channels = stack->heads * ROTATION;
    WeightBits bits = gated ? DECODER_BITS : TOWER_BITS;
    stack->hidden = gated ? 2 * inner : inner;

    for (int i = 0; i < stack->n_blocks; i++) {
        Block *block = &stack->blocks[i];
        const char *prefix = NAME("%s.%d", name, i);
        load_activation(&block->attention_norm, loader, prefix, "attention_norm", channels, gated);
        load_activation(&block->mlp_norm, loader, prefix, "mlp_norm", channels, gated);
        block->attention_norm.epsilon = block->mlp_norm.epsilon = epsilon;
        load_rotated(loader, &block->queries_keys_values, NAME("%s.inputs", prefix), bits, channels,
                     channels + 2 * stack->key_heads * ROTATION);
        load_rotated(loader, &block->attention_output, NAME("%s.output", prefix), bits, channels,
                     channels);
        load_rotated(loader, &block->expand, NAME("%s.expand", prefix), bits, channels,
                     stack->hidden);
        load_rotated(loader, &block->contract, NAME("%s.contract", prefix), bits, inner, channels);
    }
    load_activation(&stack->final_norm, loader, name, "final_norm", channels, gated);
    stack->final_norm.epsilon = epsilon;
}

void block_finish(const Block *block, const Compute *compute, const Tensor *mixed,
                  const Tensor *tokens, const Tensor *hidden, const Tensor *bytes)
{
    team_yield(compute->team);
    Tensor input =
        tokens_rotate(compute, &block->attention_output, &(Activation){PASS_THROUGH}, mixed, bytes);
    linear(compute, &block->attention_output, &input, tokens, tokens);

    Tensor expanded = tensor_head(*hidden, tokens->width);
    input = tokens_rotate(compute, &block->expand, &block->mlp_norm, tokens, bytes);
    linear(compute, &block->expand, &input, NULL, &expanded);
    team_yield(compute->team);
    gboolean gated = block->expand.outputs > block->contract.depth;
    input = tokens_rotate(compute, &block->contract,
                          &(Activation){gated ? APPLY_SILU_GATE : APPLY_GELU}, &expanded, bytes);
    linear(compute, &block->contract, &input, tokens, tokens);
    team_yield(compute->team);
}
