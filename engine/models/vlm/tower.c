#include "models/vlm/tower.h"

#include "ops/byte-attention.h"
#include "ops/resize.h"

/* All but attention works on each token alone. A thread takes a slice of about this many through
 * all of it, so that the MLP's wide activations never leave its cache. */
#define SLICE_TOKENS 48

void tower_load(Tower *tower, Loader *loader, JsonObject *config, int token_channels)
{
    Stack *stack = &tower->stack;
    stack_load(stack, loader, config, "tower", FALSE);
    tower->patch = config_number(loader, config, "patch_size", 64);
    tower->side = config_number(loader, config, "image_size", 2048) / tower->patch;
    tower->shuffle = config_number(loader, config, "scale_factor", 8);
    int count = tower->side * tower->side;
    loader_require(loader,
                   count && count % SOFTMAX_SPAN == 0 && tower->side % tower->shuffle == 0 &&
                       stack->key_heads == stack->heads,
                   "the shape of the vision tower");
    load_dense(loader, &tower->patches, "tower.patches", 4 * tower->patch * tower->patch,
               stack->channels);
    load_floats(loader, &tower->positions, "tower.positions",
                SHAPE(ARRAY_F32, count, stack->channels));
    load_rotated(loader, &tower->connector, "connector", BITS_8,
                 tower->shuffle * tower->shuffle * stack->channels, token_channels);
}

void tower_clear(Tower *tower)
{
    arena_clear(&tower->activations);
    arena_clear(&tower->resize_scratch);
}

typedef struct {
    const Tower *tower;
    const Compute *compute;
    TowerResult *result;
    Tensor tokens, inputs, mixed; /* for each patch */
    Tensor hidden, bytes;         /* for a slice of each thread */
    Tensor joined, joined_bytes;  /* the connector's input */
    ByteAttention attention;
    int slices;
    int next_block;
} Pass;

static void lay_out(Arena *arena, gpointer data)
{
    Pass *pass = data;
    const Tower *tower = pass->tower;
    const Stack *stack = &tower->stack;
    int count = tower->side * tower->side, pixels = tower->side * tower->patch;
    int in_slices = team_size(pass->compute->team) * SLICE_TOKENS;
    int joined = count / (tower->shuffle * tower->shuffle);

    guint8 *picture = arena_take(arena, tensor_bytes_size(pixels, pixels, 4, 0));
    pass->result->picture = (Tensor){picture, pixels, pixels, 4, 4, 4 * (ptrdiff_t)pixels};
    pass->tokens = tensor_take_tokens(arena, count, stack->channels, TRUE);
    pass->inputs = tensor_take_tokens(arena, count, 3 * stack->channels, TRUE);
    pass->mixed = tensor_take_tokens(arena, count, stack->channels, TRUE);
    pass->hidden = tensor_take_tokens(arena, in_slices, stack->hidden, TRUE);
    pass->bytes = tensor_take_rotated(arena, in_slices, MAX(stack->hidden, stack->channels));
    pass->joined = tensor_take_tokens(arena, joined, tower->connector.depth, TRUE);
    pass->joined_bytes = tensor_take_rotated(arena, joined, tower->connector.depth);
    pass->result->tokens = tensor_take_tokens(arena, joined, tower->connector.outputs, TRUE);
    pass->attention = (ByteAttention){count, stack->heads};
    byte_attention_take_memory(&pass->attention, pass->compute, arena);
}

static void add_position(const Pass *pass, int patch)
{
    float *token = tensor_at(&pass->tokens, patch, 0);
    const float *position = pass->tower->positions + (gsize)patch * pass->tokens.channels;
    for (int c = 0; c < pass->tokens.channels; c++)
        token[c] += position[c];
}

/* The final norm, and the pixel shuffle. */
static void hand_to_connector(const Pass *pass, int patch)
{
    const Tower *tower = pass->tower;
    const Activation *norm = &tower->stack.final_norm;
    int channels = pass->tokens.channels, shuffle = tower->shuffle;
    int x = patch % tower->side, y = patch / tower->side;
    float *token = tensor_at(&pass->tokens, patch, 0);
    pass->compute->kernels->layer_norm(token, token, norm->norm.gain, norm->norm.bias, channels,
                                       norm->epsilon);
    float *joined =
        tensor_at(&pass->joined, y / shuffle * (tower->side / shuffle) + x / shuffle, 0);
    memcpy(joined + (y % shuffle * shuffle + x % shuffle) * channels, token,
           channels * sizeof *token);
}

/* From one block's attention to the next one's. */
static void slice_task(gconstpointer data, int slice, int thread)
{
    const Pass *pass = data;
    const Stack *stack = &pass->tower->stack;
    const Compute alone = {.kernels = pass->compute->kernels};
    int tile = alone.kernels->tile_pixels, tiles = DIVIDE_UP(pass->tokens.width, tile);
    int first = tiles * slice / pass->slices * tile;
    int end = MIN(tiles * (slice + 1) / pass->slices * tile, pass->tokens.width);
    if (first >= end)
        return;
    Tensor tokens = tensor_slice(pass->tokens, first, end - first);
    Tensor mixed = tensor_slice(pass->mixed, first, tokens.width);
    Tensor inputs = tensor_slice(pass->inputs, first, tokens.width);
    Tensor hidden = tensor_slice(pass->hidden, thread * SLICE_TOKENS, tokens.width);
    Tensor bytes = tensor_slice(pass->bytes, thread * SLICE_TOKENS, tokens.width);

    if (pass->next_block > 0)
        block_finish(&stack->blocks[pass->next_block - 1], &alone, &mixed, &tokens, &hidden,
                     &bytes);
    for (int patch = first; pass->next_block == 0 && patch < end; patch++)
        add_position(pass, patch);

    if (pass->next_block < stack->n_blocks) {
        const Block *block = &stack->blocks[pass->next_block];
        Tensor input = tokens_rotate(&alone, &block->queries_keys_values, &block->attention_norm,
                                     &tokens, &bytes);
        linear(&alone, &block->queries_keys_values, &input, NULL, &inputs);
    } else {
        for (int patch = first; patch < end; patch++)
            hand_to_connector(pass, patch);
    }
}

gboolean tower_run(Tower *tower, const Compute *compute, const OasisPicture *picture,
                   TowerResult *result, GError **error)
{
    Pass pass = {tower, compute, result};
    if (!arena_lay_out(&tower->activations, lay_out, &pass, error) ||
        !resize_picture(compute, picture, &tower->resize_scratch, &result->picture, error))
        return FALSE;
    observe(compute, "picture", 0, &result->picture);

    result->patches = pass.tokens;
    result->patches.width = result->patches.height = tower->side;
    result->patches.row_step = tower->side * pass.tokens.pixel_step;
    Window window = {&result->picture, tower->patch, tower->patch, tower->patch, tower->patch};
    convolve(compute, &tower->patches, &window, 1, NULL, &result->patches);

    pass.slices = ROUND_UP(DIVIDE_UP(pass.tokens.width, SLICE_TOKENS), team_size(compute->team));
    for (;; pass.next_block++) {
        team_for(compute->team, pass.slices, slice_task, &pass);
        observe(compute, "tower", pass.next_block, &pass.tokens);
        if (pass.next_block == tower->stack.n_blocks)
            break;
        byte_attend(compute, &pass.attention, &pass.inputs, &pass.mixed);
    }

    Tensor input = tokens_rotate(compute, &tower->connector, &(Activation){PASS_THROUGH},
                                 &pass.joined, &pass.joined_bytes);
    linear(compute, &tower->connector, &input, NULL, &result->tokens);
    observe(compute, "connector", 0, &result->tokens);
    return !team_check_cancelled(compute->team, error);
}
