/* The public entry points that tie the folders together. */
#include "record/objects.h"
#include "record/text.h"
#include "runtime/error.h"
#include "runtime/executor.h"
#include "json/record-json.h"

#include <errno.h>

struct OasisContext {
    OasisContextInfo info;
    Kernels kernels;
    Executor *executor;
    OasisOptions *defaults;
    ObjectModels object_models; /* only jobs touch the models */
    TextModel *text_model;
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
    objects_unload(&context->object_models);
    g_clear_pointer(&context->text_model, text_model_free);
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

static char *model_path(const OasisContext *context, const OasisModelSource *source)
{
    return g_strdup_printf("%s/%s.oasis", context->info.model_dir, source->name);
}

static gboolean load_job(Team *team, gpointer data, GError **error)
{
    const Job *job = data;
    OasisContext *context = job->context;
    if (job->options->sections & SECTION_OBJECTS) {
        g_autofree char *path = model_path(context, &detector_source);
        if (!objects_load(&context->object_models, &(Compute){team, &context->kernels}, path,
                          job->options, error))
            return FALSE;
    }
    if (job->options->sections & SECTION_TEXT && !context->text_model) {
        context->text_model = text_model_new(&context->kernels, error);
        if (!context->text_model)
            return FALSE;
    }
    return TRUE;
}

gboolean oasis_context_load(OasisContext *context, const OasisOptions *options, GError **error)
{
    g_return_val_if_fail(context, FALSE);
    Job job = {context, options ? options : context->defaults};
    return executor_run(context->executor, load_job, &job, NULL, error);
}

static gboolean describe_job(Team *team, gpointer data, GError **error)
{
    const Job *job = data;
    Compute compute = {team, &job->context->kernels};
    if (!load_job(team, data, error))
        return FALSE;
    if (job->options->sections & SECTION_OBJECTS) {
        if (!objects_find(&job->context->object_models, &compute, job->picture, job->options,
                          job->record, error))
            return FALSE;
    }
    if (job->options->sections & SECTION_TEXT) {
        job->record->text = text_find(job->context->text_model, &compute, job->picture,
                                      job->record->objects, job->options, error);
        if (!job->record->text)
            return FALSE;
    }
    return TRUE;
}

OasisRecord *oasis_describe(OasisContext *context, const OasisPicture *picture,
                            const OasisOptions *options, GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(context, NULL);
    g_autoptr(OasisRecord) record = record_new();
    Job job = {context, options ? options : context->defaults, picture, record};
    if (!picture_check(picture, error) ||
        !executor_run(context->executor, describe_job, &job, cancellable, error))
        return NULL;
    record->json = record_to_json(record, job.options);
    return g_steal_pointer(&record);
}

const OasisModelSource *oasis_model_source(guint index)
{
    return index == 0 ? &detector_source : NULL;
}

gboolean oasis_model_pack(OasisContext *context, const OasisModelSource *source, const char *folder,
                          GError **error)
{
    g_return_val_if_fail(context && source == &detector_source && folder, FALSE);
    if (g_mkdir_with_parents(context->info.model_dir, 0777) < 0) {
        int cause = errno;
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot make %s: %s",
                    context->info.model_dir, g_strerror(cause));
        return FALSE;
    }
    g_autofree char *path = model_path(context, source);
    return detector_pack(folder, path, error);
}

static gboolean check_job(Team *team, gpointer data, GError **error)
{
    const OasisContext *context = data;
    g_autofree char *path = model_path(context, &detector_source);
    g_autoptr(Detector) detector = detector_load(&(Compute){team, &context->kernels}, path, error);
    return detector != NULL;
}

gboolean oasis_model_check(OasisContext *context, const OasisModelSource *source, GError **error)
{
    g_return_val_if_fail(context && source == &detector_source, FALSE);
    return executor_run(context->executor, check_job, context, NULL, error);
}
