#include "ops/winograd.h"

#define WINDOW 9

/* A thread's transformed inputs stay in its second-level cache, beside one panel of weights. */
#define THREAD_SCRATCH (256 << 10)

/* A task reads all the weights, so it gets more tiles the more of them there are. */
#define WEIGHTS_OVER_INPUTS 8

/* Keeps four times the sum within 32 bits, and a group of tiles within the scratch. */
#define MOST_CHANNELS 1024

void winograd_prefer(Dense *dense)
{
    int channels = dense->depth / WINDOW;
    dense->is_winograd = channels % WINOGRAD_CHANNELS == 0 && channels <= MOST_CHANNELS &&
                         dense->outputs % WINOGRAD_CHANNELS == 0;
}

gsize winograd_tile_size(const Dense *dense)
{
    return WINOGRAD_POINTS * sizeof(gint16) * (dense->depth / WINDOW);
}

/* Twice Winograd's G, which makes it whole. */
static void spread(int *to, const int *from, int step)
{
    int a = from[0], b = from[step], c = from[2 * step];
    to[0] = 2 * a;
    to[step] = a + b + c;
    to[2 * step] = a - b + c;
    to[3 * step] = 2 * c;
}

void winograd_set_weights(Dense *dense, const gint8 *rows)
{
    ptrdiff_t channels = dense->depth / WINDOW, width = dense->panel_width;
    for (int output = 0; output < dense->outputs; output++) {
        gint16 *panel =
            (gint16 *)dense->weights + output / width * width * WINOGRAD_POINTS * channels;
        for (int c = 0; c < channels; c++) {
            const gint8 *window = rows + (ptrdiff_t)output * dense->depth + c;
            int points[WINOGRAD_POINTS];
            for (int y = 0; y < 3; y++) {
                const gint8 *row = window + 3 * y * channels;
                spread(points + 4 * y, (int[]){row[0], row[channels], row[2 * channels]}, 1);
            }
            for (int x = 0; x < 4; x++)
                spread(points + x, points + x, 4);
            gint16 *to = panel + (c / 2 * width + output % width) * 2 + c % 2;
            for (int point = 0; point < WINOGRAD_POINTS; point++)
                to[point * channels * width] = (gint16)points[point];
        }
    }
}

gsize winograd_scratch_size(const Compute *compute)
{
    return compute->kernels->winograd ? (gsize)team_size(compute->team) * THREAD_SCRATCH : 0;
}

typedef struct {
    Winograd layer;
    const Kernels *kernels;
    guint8 *scratch;
    int tiles, groups, tasks;
} Plan;

static void run_task(gconstpointer data, int task, int thread)
{
    const Plan *plan = data;
    int first = WINOGRAD_TILES * (task * plan->groups / plan->tasks);
    int end = WINOGRAD_TILES * ((task + 1) * plan->groups / plan->tasks);
    plan->kernels->winograd(&plan->layer, first, MIN(end, plan->tiles) - first,
                            (gint16 *)(plan->scratch + (gsize)thread * THREAD_SCRATCH));
}

void winograd_convolve(const Compute *compute, const Dense *dense, const Tensor *input,
                       guint8 *scratch, const Tensor *output)
{
    int across = output->width / 2, tiles = across * (output->height / 2);
    Plan plan = {{tensor_at(input, -1, -1), input->row_step, input->channels, dense->outputs,
                  across, (const gint16 *)dense->weights, dense->bias, dense->scale, output->data,
                  output->row_step},
                 compute->kernels,
                 scratch,
                 tiles,
                 DIVIDE_UP(tiles, WINOGRAD_TILES)};
    int fitting = (int)(THREAD_SCRATCH / winograd_tile_size(dense));
    int task_groups = MIN(fitting, dense->outputs / WEIGHTS_OVER_INPUTS) / WINOGRAD_TILES;
    int threads = team_size(compute->team);
    plan.tasks = MIN(ROUND_UP(DIVIDE_UP(plan.groups, task_groups), threads), plan.groups);
    team_for(compute->team, plan.tasks, run_task, &plan);
}
