#include "commands.h"
#include "download.h"
#include "files.h"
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

static gboolean get_and_pack(OasisContext *context, const OasisModelSource *source,
                             const char *from, GError **error)
{
    const char *model_dir = oasis_context_info(context)->model_dir;
    g_autofree char *downloads = g_strdup_printf("%s/%s.download", model_dir, source->name);

    if (from ? !verify_model(source, from, error) : !download_model(source, downloads, error))
        return FALSE;
    say("packing %s into %s", source->name, model_dir);
    if (!oasis_model_pack(context, source, from ? from : downloads, error))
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

static gboolean fetch_model(OasisContext *context, const OasisModelSource *source, const char *from,
                            GError **error)
{
    /* First without the lock, so that a complete folder may be read-only. */
    if (oasis_model_check(context, source, NULL))
        return TRUE;

    int lock = lock_folder(oasis_context_info(context)->model_dir, error);
    if (lock < 0)
        return FALSE;
    gboolean ready =
        oasis_model_check(context, source, NULL) || get_and_pack(context, source, from, error);
    close(lock);
    return ready;
}

int command_fetch(const Arguments *arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisContext) context = arguments_new_context(arguments, &error);
    if (!context)
        return fail(error);

    for (guint i = 0; oasis_model_source(i); i++) {
        if (!fetch_model(context, oasis_model_source(i), arguments_value(arguments, "from"),
                         &error))
            return fail(error);
        say("%s is ready", oasis_model_source(i)->name);
    }
    return EXIT_SUCCESS;
}
