#include "models/text/reader.h"

#define INPUT_BLOCK 2

/* A batch ends once it is this long, so that its activations stay in the second-level cache. */
#define BATCH_FRAMES 640
#define BATCH_REQUESTS 64

struct Reader {
    Network network;
    Alphabet alphabet;
    Arena strips;
};

typedef struct {
    const Reader *reader;
    const Pyramid *pyramid;
    const Keywords *keywords;
    const Request *requests;
    int count;
    int starts[BATCH_REQUESTS][MAX_CUTS + 1]; /* in frames; each strip ends with one of zeros */
    Tensor strips, logits;
} Batch;

Reader *reader_new(const Kernels *kernels, GError **error)
{
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    g_autoptr(Safetensors) file = safetensors_open_built_in("text/reader.safetensors", error);
    if (!file || !network_load(&reader->network, file, INPUT_BLOCK, kernels, error))
        return NULL;
    Shape shape = SHAPE(ARRAY_I32, 0);
    reader->alphabet.characters = safetensors_read(file, "alphabet", &shape, error);
    reader->alphabet.classes = shape.dims[0];
    if (!reader->alphabet.characters || !prior_load(&reader->alphabet.prior, shape.dims[0], error))
        return NULL;
    return g_steal_pointer(&reader);
}

void reader_free(Reader *reader)
{
    network_clear(&reader->network);
    arena_clear(&reader->strips);
    prior_clear(&reader->alphabet.prior);
    g_free(reader->alphabet.characters);
    g_free(reader);
}

const Alphabet *reader_alphabet(const Reader *reader)
{
    return &reader->alphabet;
}

static void plan_batch(Batch *batch, int available)
{
    int frames = 0, n = 0;
    for (; n < MIN(available, BATCH_REQUESTS) && frames < BATCH_FRAMES; n++) {
        const Request *request = &batch->requests[n];
        batch->starts[n][0] = frames;
        for (int i = 0; i < request->n_cuts; i++)
            batch->starts[n][i + 1] = frames += strip_frames(&request->cuts[i]) + 1;
    }
    batch->count = n;
    int width = frames * FRAME_WIDTH;
    batch->strips = (Tensor){NULL, width, STRIP_HEIGHT, 1, 1, width};
}

static void lay_out(Arena *arena, gpointer data)
{
    Tensor *strips = data;
    strips->data = arena_take(arena, strips->height * strips->row_step);
}

static void cut_task(gconstpointer data, int task, int thread)
{
    const Batch *batch = data;
    int n = task % batch->count, i = task / batch->count;
    if (i >= batch->requests[n].n_cuts)
        return;
    Tensor strip = batch->strips;
    strip.data = tensor_at(&strip, batch->starts[n][i] * FRAME_WIDTH, 0);
    strip.width = (batch->starts[n][i + 1] - batch->starts[n][i] - 1) * FRAME_WIDTH;
    strip_cut(batch->pyramid, &batch->requests[n].cuts[i], &strip);
}

static void choose_task(gconstpointer data, int n, int thread)
{
    const Batch *batch = data;
    const Request *request = &batch->requests[n];
    const Alphabet *alphabet = &batch->reader->alphabet;
    const int *starts = batch->starts[n];
    Frames cuts[MAX_CUTS];
    for (int i = 0; i < request->n_cuts; i++)
        cuts[i] = (Frames){tensor_at(&batch->logits, starts[i], 0), starts[i + 1] - starts[i] - 1,
                           batch->logits.channels, alphabet->classes};
    choose_reading(alphabet, batch->keywords, cuts, request->n_cuts, request->reading);
}

gboolean reader_run(Reader *reader, const Compute *compute, const Pyramid *pyramid,
                    const Keywords *keywords, const Request *requests, int count, GError **error)
{
    Batch batch = {reader, pyramid, keywords, requests};
    for (; count > 0; count -= batch.count, batch.requests += batch.count) {
        plan_batch(&batch, count);
        if (!arena_lay_out(&reader->strips, lay_out, &batch.strips, error))
            return FALSE;
        memset(batch.strips.data, 0, STRIP_HEIGHT * batch.strips.row_step);
        team_for(compute->team, batch.count * MAX_CUTS, cut_task, &batch);
        observe(compute, "strips", 0, &batch.strips);
        if (!network_run(&reader->network, compute, &batch.strips, &batch.logits, error))
            return FALSE;
        observe(compute, "reader", 0, &batch.logits);
        team_for(compute->team, batch.count, choose_task, &batch);
    }
    return !team_check_cancelled(compute->team, error);
}
