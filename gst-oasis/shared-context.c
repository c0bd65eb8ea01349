#include "shared-context.h"

typedef struct {
    char *model_dir;
    int threads;
    OasisContext *context;
    guint users;
} Share;

static GMutex lock;
static GSList *shares;

OasisContext *gst_oasis_context_acquire(const char *model_dir, int threads, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    for (GSList *link = shares; link; link = link->next) {
        Share *share = link->data;
        if (share->threads == threads && g_strcmp0(share->model_dir, model_dir) == 0) {
            share->users++;
            return share->context;
        }
    }

    OasisContext *context = oasis_context_new(model_dir, threads, error);
    if (context) {
        Share *share = g_new(Share, 1);
        *share = (Share){g_strdup(model_dir), threads, context, 1};
        shares = g_slist_prepend(shares, share);
    }
    return context;
}

void gst_oasis_context_release(OasisContext *context)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    for (GSList *link = shares; link; link = link->next) {
        Share *share = link->data;
        if (share->context == context && --share->users == 0) {
            shares = g_slist_delete_link(shares, link);
            oasis_context_unref(context);
            g_free(share->model_dir);
            g_free(share);
            return;
        }
    }
}
