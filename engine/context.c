/* The public entry points that tie the folders together. */
#include "record/describe.h"
#include "runtime/error.h"
#include "runtime/executor.h"
#include "json/record-json.h"

#include <errno.h>

struct OasisContext {
    OasisContextInfo info;
    Kernels kernels;
    Executor *executor;
    OasisOptions *defaults;
    Models models; /* only jobs touch them */
};

typedef struct {
    OasisContext *context;
    const OasisOptions *options;
    const OasisPicture *picture;
    OasisRecord *record;
} Job;

static char *choose_model_dir(const char *given)
{
    const char *folder = given && *given ? given : g_getenv("OASIS_MODEL_DIR");
    if (folder && *folder)
        return g_canonicalize_filename(folder, NULL); /* the host may change directory */
    return g_build_filename(g_get_user_cache_dir(), "oasis", NULL);
}

OasisContext *oasis_context_new(const char *model_dir, int threads, GError **error)
{
    if (threads < 0 || threads > MAX_THREADS) {
        error_set(error, OASIS_ERROR_OPTIONS, "threads is a whole number from 0 to %d, not %d",
                  MAX_THREADS, threads);
        return NULL;
    }
    CpuPath path;
    if (!cpu_choose_path(&path, error))
        return NULL;
    Executor *executor = executor_new(threads ? threads : cpu_default_threads(), error);
    if (!executor)
        return NULL;

    OasisContext *context = g_atomic_rc_box_new0(OasisContext);
    context->info = (OasisContextInfo){choose_model_dir(model_dir), cpu_path_name(path),
                                       executor_threads(executor)};
    kernels_init(&context->kernels, path);
    context->executor = executor;
    context->models.folder = context->info.model_dir;
    context->defaults = options_new_default();
    return context;
}

OasisContext *oasis_context_ref(OasisContext *context)
{
    return g_atomic_rc_box_acquire(context);
}

static void context_clear(gpointer data)
{
    OasisContext *context = data;
    executor_free(context->executor);
    models_unload(&context->models);
    oasis_options_free(context->defaults);
    g_free((char *)context->info.model_dir);
}

void oasis_context_unref(OasisContext *context)
{
    if (context)
        g_atomic_rc_box_release_full(context, context_clear);
}

const OasisContextInfo *oasis_context_info(const OasisContext *context)
{
    return &context->info;
}

static gboolean load_job(Team *team, gpointer data, GError **error)
{
    const Job *job = data;
    return models_load(&job->context->models, &(Compute){team, &job->context->kernels},
                       job->options, error);
}

gboolean oasis_context_load(OasisContext *context, const OasisOptions *options, GError **error)
{
    g_return_val_if_fail(context, FALSE);
    Job job = {context, options ? options : context->defaults};
    return executor_run(context->executor, load_job, &job, NULL, error);
}

static gboolean describe_job(Team *team, gpointer data, GError **error)
{
    Job *job = data;
    if (load_job(team, data, error))
        job->record = describe(&job->context->models, &(Compute){team, &job->context->kernels},
                               job->picture, job->options, error);
    return job->record != NULL;
}

OasisRecord *oasis_describe(OasisContext *context, const OasisPicture *picture,
                            const OasisOptions *options, GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(context, NULL);
    Job job = {context, options ? options : context->defaults, picture};
    if (!picture_check(picture, error) ||
        !executor_run(context->executor, describe_job, &job, cancellable, error))
        return NULL;
    job.record->json = record_to_json(job.record, job.options);
    return job.record;
}

const OasisModelSource *oasis_model_source(guint index)
{
    static const OasisModelSource *const sources[] = {&detector_source, &vlm_source};
    return index < G_N_ELEMENTS(sources) ? sources[index] : NULL;
}

static gboolean is_source(const OasisModelSource *source)
{
    return source == &detector_source || source == &vlm_source;
}

gboolean oasis_model_pack(OasisContext *context, const OasisModelSource *source, const char *folder,
                          GError **error)
{
    g_return_val_if_fail(context && is_source(source) && folder, FALSE);
    if (g_mkdir_with_parents(context->info.model_dir, 0777) < 0) {
        int cause = errno;
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot make %s: %s",
                    context->info.model_dir, g_strerror(cause));
        return FALSE;
    }
    g_autofree char *path = models_path(&context->models, source);
    return (source == &vlm_source ? vlm_pack : detector_pack)(folder, path, error);
}

static gboolean check_detector_job(Team *team, gpointer data, GError **error)
{
    const OasisContext *context = data;
    g_autofree char *path = models_path(&context->models, &detector_source);
    g_autoptr(Detector) detector = detector_load(&(Compute){team, &context->kernels}, path, error);
    return detector != NULL;
}

static gboolean check_vlm_job(Team *team, gpointer data, GError **error)
{
    const OasisContext *context = data;
    g_autofree char *path = models_path(&context->models, &vlm_source);
    g_autoptr(Vlm) vlm = vlm_load(&(Compute){team, &context->kernels}, path, error);
    return vlm != NULL;
}

gboolean oasis_model_check(OasisContext *context, const OasisModelSource *source, GError **error)
{
    g_return_val_if_fail(context && is_source(source), FALSE);
    return executor_run(context->executor,
                        source == &vlm_source ? check_vlm_job : check_detector_job, context, NULL,
                        error);
}
