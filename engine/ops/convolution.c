#include "ops/convolution.h"

#include "ops/winograd.h"

/* About 8 microseconds, which bounds how long a thread waits at the end of a layer. */
#define TASK_PRODUCTS (4 << 20)

void dense_take_memory(Dense *dense, const Kernels *kernels, Arena *arena)
{
    dense->panel_width = MIN(kernels->max_panel_width, dense->outputs & -dense->outputs);
    dense->bias = arena_take(arena, dense->outputs * sizeof *dense->bias);
    dense->scale = arena_take(arena, dense->outputs * sizeof *dense->scale);
    dense->is_winograd &= kernels->winograd != NULL;
    gsize row = dense->is_winograd ? winograd_tile_size(dense) : (gsize)dense_row_size(dense);
    dense->weights = arena_take(arena, dense->outputs * row);
}

void dense_set_weights(Dense *dense, const gint8 *rows)
{
    if (dense->is_winograd) {
        winograd_set_weights(dense, rows);
        return;
    }
    gint8 *to = dense->weights;
    for (int panel = 0; panel < dense->outputs; panel += dense->panel_width)
        for (int k = 0; k < dense_row_size(dense); k += GEMM_GROUP)
            for (int c = panel; c < panel + dense->panel_width; c++, to += GEMM_GROUP)
                memcpy(to, rows + (ptrdiff_t)c * dense_row_size(dense) + k, GEMM_GROUP);
    guint8 offset = weight_offset(dense->bits);
    for (gint8 *weight = dense->weights; offset && weight < to; weight++)
        *weight = (gint8)(*weight + offset);
}

/* Tasks go down the pixels for one span of channels, then for the next. */
typedef struct {
    Gemm gemm;
    const Kernels *kernels;
    int pixels, task_pixels, tasks_per_span, span;
} Plan;

static void run_task(gconstpointer data, int task, int thread)
{
    const Plan *plan = data;
    int first = task % plan->tasks_per_span * plan->task_pixels;
    plan->kernels->gemm(&plan->gemm, first, MIN(plan->task_pixels, plan->pixels - first),
                        task / plan->tasks_per_span * plan->span, plan->span);
}

static GemmInput gemm_input(const Window *window)
{
    const Tensor *input = window->input;
    return (GemmInput){
        .data = tensor_at(input, -window->padding_x, -window->padding_y),
        .pixel_step = input->pixel_step * window->stride_x,
        .row_step = input->row_step * window->stride_y,
        .run_step = input->row_step,
        .runs = window->height,
        .run_length = window->width * input->channels,
    };
}

void convolve(const Compute *compute, const Dense *dense, const Window *windows, int n_windows,
              const Tensor *residual, const Tensor *output)
{
    Plan plan = {
        .gemm.width = output->width,
        .gemm.weights = dense->weights,
        .gemm.depth = dense_row_size(dense),
        .gemm.bits = dense->bits,
        .gemm.panel_width = dense->panel_width,
        .gemm.bias = dense->bias,
        .gemm.scale = dense->scale,
        .gemm.float_output = output->is_float,
        .gemm.pixel_scales = windows->input->steps,
        .gemm.offset = dense->offset,
        .gemm.output = output->data,
        .gemm.residual = residual ? residual->data : NULL,
        .gemm.pixel_step = output->pixel_step,
        .gemm.row_step = output->row_step,
        .kernels = compute->kernels,
        .pixels = output->width * output->height,
        .span = dense->outputs,
    };
    gssize input_size = 0;
    for (int i = 0; i < n_windows; i++) {
        plan.gemm.inputs[i] = gemm_input(&windows[i]);
        input_size += (gssize)plan.pixels * windows[i].input->channels;
    }

    /* Threads split whichever is larger, the input or the weights, and each reads all of the
     * other from its cache. */
    int tile = compute->kernels->tile_pixels;
    if ((gssize)dense->outputs * plan.gemm.depth > input_size) {
        plan.span = MAX(dense->panel_width, BLOCK);
        plan.gemm.prefetch_lines =
            DIVIDE_UP(plan.span * plan.gemm.depth / CACHE_LINE, DIVIDE_UP(plan.pixels, tile));
    }
    plan.task_pixels =
        tile * (int)DIVIDE_UP(TASK_PRODUCTS, (gssize)tile * plan.span * dense->depth);
    plan.tasks_per_span = DIVIDE_UP(plan.pixels, plan.task_pixels);
    team_for(compute->team, plan.tasks_per_span * (dense->outputs / plan.span), run_task, &plan);
}

void linear(const Compute *compute, const Dense *dense, const Tensor *input, const Tensor *residual,
            const Tensor *output)
{
    Window window = window_square(input, 1, 1);
    convolve(compute, dense, &window, 1, residual, output);
}
