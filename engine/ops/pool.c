#include "ops/pool.h"

typedef struct {
    const Kernels *kernels;
    const Tensor *input, *output;
} Pool;

static void pool_row(gconstpointer data, int y, int thread)
{
    const Pool *pool = data;
    const Tensor *input = pool->input;
    for (int x = 0; x < pool->output->width; x++) {
        /* Past an edge the window repeats a pixel, which leaves the maximum as it is. */
        const guint8 *window[9];
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                window[3 * row + column] =
                    tensor_at(input, CLAMP(2 * x + column - 1, 0, input->width - 1),
                              CLAMP(2 * y + row - 1, 0, input->height - 1));
        pool->kernels->max_bytes(tensor_at(pool->output, x, y), window, 9, input->channels);
    }
}

void max_pool(const Compute *compute, const Tensor *input, const Tensor *output)
{
    Pool pool = {compute->kernels, input, output};
    team_for(compute->team, output->height, pool_row, &pool);
}
