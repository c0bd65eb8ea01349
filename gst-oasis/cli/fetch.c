#include "commands.h"
#include "common/files.h"
#include "download.h"
#include "output.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

static char *file_url(const OasisModelSource *source, const OasisSourceFile *file)
{
    const char *endpoint = g_getenv("HF_ENDPOINT");
    return g_build_path("/", endpoint && *endpoint ? endpoint : "https://huggingface.co",
                        source->repository, "resolve", source->revision, file->name, NULL);
}

static gboolean download_model(const OasisModelSource *source, const char *folder, GError **error)
{
    say("downloading %s", source->repository);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return gst_oasis_fail_on_file("create", folder, error);

    for (guint i = 0; i < source->n_files; i++) {
        g_autofree char *url = file_url(source, &source->files[i]);
        g_autofree char *path = g_build_filename(folder, source->files[i].name, NULL);
        if (!download_file(url, path, &source->files[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean verify_model(const OasisModelSource *source, const char *folder, GError **error)
{
    for (guint i = 0; i < source->n_files; i++) {
        g_autofree char *path = g_build_filename(folder, source->files[i].name, NULL);
        if (!verify_file(path, &source->files[i], error))
            return FALSE;
    }
    return TRUE;
}

static void remove_downloads(const OasisModelSource *source, const char *folder)
{
    for (guint i = 0; i < source->n_files; i++) {
        g_autofree char *path = g_build_filename(folder, source->files[i].name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
}

/* `from` has a folder for each model, named as its repository is, or else one model's files. */
static char *published_folder(const OasisModelSource *source, const char *from)
{
    g_autofree char *name = g_path_get_basename(source->repository);
    g_autofree char *own = g_build_filename(from, name, NULL);
    return g_strdup(g_file_test(own, G_FILE_TEST_IS_DIR) ? own : from);
}

static gboolean get_and_pack(OasisContext *context, const OasisModelSource *source,
                             const char *from, GError **error)
{
    const char *model_dir = oasis_context_info(context)->model_dir;
    g_autofree char *downloads = g_strdup_printf("%s/%s.download", model_dir, source->name);
    g_autofree char *folder = from ? published_folder(source, from) : g_strdup(downloads);

    if (!(from ? verify_model : download_model)(source, folder, error))
        return FALSE;
    say("packing %s into %s", source->name, model_dir);
    if (!oasis_model_pack(context, source, folder, error))
        return FALSE;
    remove_downloads(source, downloads);
    return TRUE;
}

/* Returns a descriptor that holds the lock, which the kernel drops if the process is killed. It is
 * on a file, not the folder, since NFS locks only what is open for writing. */
static int lock_folder(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".fetch.lock", NULL);
    int lock = g_mkdir_with_parents(folder, 0777) == 0
                   ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    if (lock < 0) {
        gst_oasis_fail_on_file("write to", folder, error);
        return -1;
    }
    if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        say("waiting for another `oasis fetch` to finish");
        if (flock(lock, LOCK_EX) != 0) {
            gst_oasis_fail_on_file("lock", path, error);
            close(lock);
            return -1;
        }
    }
    return lock;
}

/* Fails only if it cannot tell. Too little memory must not pass for a damaged model. */
static gboolean check(OasisContext *context, const OasisModelSource *source, gboolean *is_ready,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    *is_ready = oasis_model_check(context, source, &cause);
    if (!g_error_matches(cause, OASIS_ERROR, OASIS_ERROR_RESOURCES))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static gboolean fetch_model(OasisContext *context, const OasisModelSource *source, const char *from,
                            GError **error)
{
    /* First without the lock, so that a complete folder may be read-only. */
    gboolean is_ready;
    if (!check(context, source, &is_ready, error) || is_ready)
        return is_ready;

    int lock = lock_folder(oasis_context_info(context)->model_dir, error);
    if (lock < 0)
        return FALSE;
    gboolean done = check(context, source, &is_ready, error) &&
                    (is_ready || get_and_pack(context, source, from, error));
    close(lock);
    return done;
}

static gboolean is_model(const char *name)
{
    for (guint i = 0; oasis_model_source(i); i++)
        if (g_str_equal(oasis_model_source(i)->name, name))
            return TRUE;
    return FALSE;
}

int command_fetch(const Arguments *arguments)
{
    const char *const *wanted = (const char *const *)arguments->operands;
    for (int i = 0; i < arguments->n_operands; i++) {
        if (!is_model(wanted[i])) {
            say("unknown model: %s; `oasis info` lists them", wanted[i]);
            return EXIT_USAGE;
        }
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisContext) context = arguments_new_context(arguments, &error);
    if (!context)
        return fail(error);

    for (guint i = 0; oasis_model_source(i); i++) {
        const OasisModelSource *source = oasis_model_source(i);
        if (arguments->n_operands && !g_strv_contains(wanted, source->name))
            continue;
        if (!fetch_model(context, source, arguments_value(arguments, "from"), &error))
            return fail(error);
        say("%s is ready", source->name);
    }
    return EXIT_SUCCESS;
}
