#include "ops/tensor.h"

gsize tensor_bytes_size(int width, int height, int channels, int border)
{
    return (gsize)(width + 2 * border) * (height + 2 * border) * channels;
}

Tensor tensor_bytes(guint8 *memory, int width, int height, int channels, int border)
{
    ptrdiff_t row_step = (ptrdiff_t)(width + 2 * border) * channels;
    return (Tensor){
        memory + border * (row_step + channels), width, height, channels, channels, row_step};
}

static void fill(const Tensor *tensor, int x, int y, int count, const guint8 *pixel)
{
    if (!pixel)
        memset(tensor_at(tensor, x, y), 0, (gsize)count * tensor->channels);
    for (int i = 0; pixel && i < count; i++)
        memcpy(tensor_at(tensor, x + i, y), pixel, tensor->channels);
}

void tensor_fill_border(const Tensor *tensor, int border, const guint8 *pixel)
{
    for (int y = -border; y < tensor->height + border; y++) {
        if (y < 0 || y >= tensor->height) {
            fill(tensor, -border, y, tensor->width + 2 * border, pixel);
        } else {
            fill(tensor, -border, y, border, pixel);
            fill(tensor, tensor->width, y, border, pixel);
        }
    }
}

Tensor tensor_take_tokens(Arena *arena, int count, int channels, gboolean is_float)
{
    /* An odd number of cache lines, so that walking down a channel uses all of the cache's sets. */
    ptrdiff_t step = (DIVIDE_UP(channels * (is_float ? 4 : 1), CACHE_LINE) | 1) * CACHE_LINE;
    return (Tensor){
        arena_take(arena, count * step), count, 1, channels, step, count * step, is_float};
}
