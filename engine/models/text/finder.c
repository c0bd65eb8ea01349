#include "models/text/finder.h"

#include "models/text/contrast.h"

#include <math.h>

#define UNIT_HEIGHT 16.0f

/* The network describes 2x2 cells at each position. */
typedef struct {
    float logit;  /* that the middle of a line runs through the cell */
    float offset; /* down to that middle, in cells */
    float log_height, angle;
} Cell;

#define LOWEST_LOGIT (-1.2f)

/* Marks belong to one line when they are this near, in heights, and this alike in height. */
#define WIDEST_GAP 0.6f
#define WIDEST_STEP 0.2f
#define HEIGHT_RATIO 1.4f

typedef struct {
    Mark mark;
    int column, row;
    int parent; /* the first node of the line, once all are joined */
    int next;   /* in the same line, or 0 */
} Node;

struct Finder {
    Network network;
    Arena input;
    GArray *nodes, *marks;
    GArray *grid; /* for each cell, its node or -1 */
    int columns, rows;
};

Finder *finder_new(const Kernels *kernels, GError **error)
{
    g_autoptr(Finder) finder = g_new0(Finder, 1);
    finder->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    finder->marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    finder->grid = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(Safetensors) file = safetensors_open_built_in("text/finder.safetensors", error);
    if (!file || !network_load(&finder->network, file, CELL, kernels, error))
        return NULL;
    return g_steal_pointer(&finder);
}

void finder_free(Finder *finder)
{
    network_clear(&finder->network);
    arena_clear(&finder->input);
    g_array_unref(finder->nodes);
    g_array_unref(finder->marks);
    g_array_unref(finder->grid);
    g_free(finder);
}

static void collect_nodes(Finder *finder, const Tensor *output, float zoom)
{
    g_array_set_size(finder->nodes, 0);
    int *grid = (int *)g_array_set_size(finder->grid, finder->rows * finder->columns)->data;
    float lowest = LOWEST_LOGIT;
    for (int row = 0; row < finder->rows; row++) {
        for (int column = 0; column < finder->columns; column++, grid++) {
            const Cell *cell = tensor_at(output, column / 2, row / 2);
            cell += row % 2 * 2 + column % 2;
            *grid = cell->logit > lowest ? (int)finder->nodes->len : -1;
            if (*grid < 0)
                continue;
            Mark mark = {((float)column + 0.5f) * CELL * zoom,
                         ((float)row + 0.5f + cell->offset) * CELL * zoom,
                         UNIT_HEIGHT * expf(CLAMP(cell->log_height, -1.5f, 1.5f)) * zoom,
                         CLAMP(cell->angle, -1, 1), 1 / (1 + expf(-cell->logit))};
            g_array_append_val(finder->nodes, ((Node){mark, column, row, *grid}));
        }
    }
}

static int root_of(Node *nodes, int n)
{
    while (nodes[n].parent != n)
        n = nodes[n].parent = nodes[nodes[n].parent].parent;
    return n;
}

/* Joins node `n` to that of the given cell, if the two agree on where the line is. */
static void join(Finder *finder, int n, float slope, int column, int row)
{
    if (column < 0 || column >= finder->columns || row < 0 || row >= finder->rows)
        return;
    int m = g_array_index(finder->grid, int, row * finder->columns + column);
    if (m < 0)
        return;
    Node *nodes = (Node *)finder->nodes->data;
    const Mark *a = &nodes[n].mark, *b = &nodes[m].mark;
    float low = MIN(a->height, b->height), high = MAX(a->height, b->height);
    if (fabsf(b->y - a->y - slope * (b->x - a->x)) < WIDEST_STEP * low &&
        high < HEIGHT_RATIO * low) {
        int first = root_of(nodes, n), second = root_of(nodes, m);
        nodes[MAX(first, second)].parent = MIN(first, second);
    }
}

static void join_nodes(Finder *finder, float zoom)
{
    for (int n = 0; n < (int)finder->nodes->len; n++) {
        const Node *node = &g_array_index(finder->nodes, Node, n);
        float slope = tanf(node->mark.angle);
        for (int right = -1; right <= 1; right++)
            join(finder, n, slope, node->column + right, node->row + 1);
        int reach = MAX((int)(WIDEST_GAP * node->mark.height / (CELL * zoom)) + 1, 2);
        for (int right = 1; right <= reach; right++)
            join(finder, n, slope, node->column + right,
                 node->row + (int)lrintf(slope * (float)right));
    }
}

static void fit_curves(Finder *finder, int level, GArray *curves)
{
    Node *nodes = (Node *)finder->nodes->data;
    int count = (int)finder->nodes->len;
    for (int n = 0; n < count; n++) {
        int root = root_of(nodes, n);
        if (root != n) {
            nodes[n].next = nodes[root].next;
            nodes[root].next = n;
        }
    }
    for (int root = 0; root < count; root++) {
        if (nodes[root].parent != root || !nodes[root].next)
            continue;
        g_array_set_size(finder->marks, 0);
        int n = root;
        do {
            g_array_append_val(finder->marks, nodes[n].mark);
        } while ((n = nodes[n].next));
        Curve curve = curve_fit((Mark *)finder->marks->data, (int)finder->marks->len,
                                ldexpf(CELL, level - 1), level);
        g_array_append_val(curves, curve);
    }
}

gboolean finder_run(Finder *finder, const Compute *compute, const Pyramid *pyramid, GArray *curves,
                    GError **error)
{
    for (int level = 0; level < pyramid->n_levels; level++) {
        Tensor input, output;
        if (!level_contrast(compute, &pyramid->levels[level], &finder->input, &input, error) ||
            !network_run(&finder->network, compute, &input, &output, error))
            return FALSE;
        observe(compute, "grey", level, &pyramid->levels[level]);
        observe(compute, "levelled", level, &input);
        observe(compute, "finder", level, &output);
        finder->columns = input.width / CELL;
        finder->rows = input.height / CELL;
        collect_nodes(finder, &output, ldexpf(1, level));
        join_nodes(finder, ldexpf(1, level));
        fit_curves(finder, level, curves);
    }
    return TRUE;
}
