/* Lets probe.py call the engine's vision-language model directly. A failure ends the process. */
#include "models/vlm/vlm.h"
#include "runtime/executor.h"

typedef struct Call Call;

typedef struct {
    Executor *executor;
    Kernels kernels;
    Vlm *vlm;
    const TowerResult *sight;
} Probe;

typedef void (*Observer)(const char *stage, int index, const Tensor *result, gpointer data);

struct Call {
    Probe *probe;
    gboolean (*run)(Call *call, const Compute *compute, GError **error);
    gconstpointer input;
    int count;
    Observer observer;
    const int *answer;
    gpointer output;
};

static gboolean job(Team *team, gpointer data, GError **error)
{
    Call *call = data;
    return call->run(call, &(Compute){team, &call->probe->kernels, call->observer}, error);
}

static gpointer make(Call call)
{
    g_autoptr(GError) error = NULL;
    executor_run(call.probe->executor, job, &call, NULL, &error);
    g_assert_no_error(error);
    return call.output;
}

static gboolean load(Call *call, const Compute *compute, GError **error)
{
    return (call->probe->vlm = vlm_load(compute, call->input, error)) != NULL;
}

OASIS_API Probe *probe_new(const char *path)
{
    CpuPath cpu;
    g_assert_true(cpu_choose_path(&cpu, NULL));
    Probe *probe = g_new0(Probe, 1);
    kernels_init(&probe->kernels, cpu);
    probe->executor = executor_new(cpu_default_threads(), NULL);
    make((Call){probe, load, path});
    return probe;
}

OASIS_API void probe_free(Probe *probe)
{
    executor_free(probe->executor);
    vlm_free(probe->vlm);
    g_free(probe);
}

static gboolean look(Call *call, const Compute *compute, GError **error)
{
    call->probe->sight = vlm_look(call->probe->vlm, compute, call->input, error);
    return call->probe->sight != NULL;
}

OASIS_API const Tensor *probe_look(Probe *probe, const guint8 *rgb, int width, int height,
                                   Observer observer)
{
    OasisPicture picture = {OASIS_FORMAT_RGB, width, height, {rgb}, {3 * width}};
    make((Call){probe, look, &picture, .observer = observer});
    return &probe->sight->patches;
}

static gboolean ask(Call *call, const Compute *compute, GError **error)
{
    return vlm_ask(call->probe->vlm, compute, call->input, call->count, error);
}

OASIS_API void probe_ask(Probe *probe, const Question *questions, int count)
{
    make((Call){probe, ask, questions, count});
}

static gboolean write_essay(Call *call, const Compute *compute, GError **error)
{
    return (call->output = vlm_write(call->probe->vlm, compute, call->input, error)) != NULL;
}

static gboolean goes_on(const GString *text, gsize last, gpointer data)
{
    return text->len > last;
}

/* With `exactly`, the model may not end before it has written `tokens`. */
OASIS_API char *probe_write(Probe *probe, const Prompt *prompt, int tokens, gboolean exactly)
{
    return make((Call){probe, write_essay, &(Essay){*prompt, tokens, exactly ? goes_on : NULL}});
}

static gboolean feed(Call *call, const Compute *compute, GError **error)
{
    return vlm_first_choices(call->probe->vlm, compute, call->input, call->answer, call->count,
                             call->output, error);
}

OASIS_API void probe_first_choices(Probe *probe, const Prompt *prompt, const int *answer,
                                   int length, int *choices, Observer observer)
{
    make((Call){probe, feed, prompt, length, observer, answer, choices});
}

/* `tokens` has room for one for each byte. Returns their number. */
OASIS_API int probe_encode(Probe *probe, const char *text, int *tokens)
{
    g_autoptr(GArray) encoded = g_array_new(FALSE, FALSE, sizeof(int));
    vlm_encode(probe->vlm, text, encoded);
    for (guint i = 0; i < encoded->len; i++)
        tokens[i] = g_array_index(encoded, int, i);
    return (int)encoded->len;
}
