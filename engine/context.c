/* The public entry points that tie the folders together. */
#include "context.h"

#include "form/fill.h"
#include "form/planner.h"
#include "record/describe.h"
#include "runtime/error.h"
#include "runtime/executor.h"
#include "runtime/json-input.h"
#include "json/form-input.h"
#include "json/form-output.h"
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
    OasisForm *form;
    const Evidence *earlier;
    OasisAnswers *answers;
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

Engine context_engine(OasisContext *context)
{
    return (Engine){context->executor, &context->kernels, &context->models};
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
    return context_load(context, NULL, options, RANK_LONG, error);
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

OasisForm *oasis_form_new(const char *json, gssize length, const OasisOptions *options,
                          GError **error)
{
    g_return_val_if_fail(json, NULL);
    g_autoptr(OasisForm) form =
        form_from_json(json, length < 0 ? strlen(json) : (gsize)length, error);
    return form && form_plan(form, options ? options_language(options) : "en", error)
               ? g_steal_pointer(&form)
               : NULL;
}

OasisForm *oasis_form_read(const char *path, const OasisOptions *options, GError **error)
{
    g_return_val_if_fail(path, NULL);
    gsize length;
    g_autofree char *text = json_input_read(path, MAX_FORM_SIZE, &length);
    if (!text)
        error_set(error, OASIS_ERROR_FORM, "cannot read %s: %s", path, g_strerror(errno));
    return text ? oasis_form_new(text, (gssize)length, options, error) : NULL;
}

static gboolean load_form_job(Team *team, gpointer data, GError **error)
{
    const Job *job = data;
    return form_load(job->form, &job->context->models, &(Compute){team, &job->context->kernels},
                     job->options, error);
}

gboolean oasis_form_load(OasisContext *context, OasisForm *form, const OasisOptions *options,
                         GError **error)
{
    g_return_val_if_fail(context && form, FALSE);
    return context_load(context, form, options, RANK_LONG, error);
}

gboolean context_load(OasisContext *context, OasisForm *form, const OasisOptions *options,
                      Rank rank, GError **error)
{
    Job job = {context, options ? options : context->defaults, .form = form};
    return executor_wait(context->executor, &(Work){form ? load_form_job : load_job, &job,
                                                    .error = error, .rank = rank});
}

static gboolean fill_job(Team *team, gpointer data, GError **error)
{
    Job *job = data;
    Scene scene = {&job->context->models, &(Compute){team, &job->context->kernels}, job->picture,
                   job->options, job->earlier};
    if (load_form_job(team, data, error))
        job->answers = form_fill(job->form, &scene, error);
    return job->answers != NULL;
}

OasisAnswers *oasis_form_fill(OasisContext *context, OasisForm *form, const OasisPicture *picture,
                              const OasisOptions *options, const OasisRecord *earlier,
                              GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(context && form, NULL);
    Job job = {context, options ? options : context->defaults, picture, .form = form};
    if (!picture_check(picture, error))
        return NULL;
    /* A stream's record may hold what was found in other frames. */
    if (earlier && !earlier->basis &&
        earlier->evidence.fingerprint == evidence_fingerprint(picture))
        job.earlier = &earlier->evidence;
    if (!executor_run(context->executor, fill_job, &job, cancellable, error))
        return NULL;
    job.answers->json = answers_to_json(job.answers);
    return job.answers;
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
