#include "decoding.h"

#include "pictures/photo.h"

#include <oasis/oasis.h>

#define LOOK_UP_MICROSECONDS 50000 /* for Ctrl-C; a pipe or a network disk may never answer */

struct Decoding {
    const char *path;
    GThread *thread;
    GAsyncQueue *done;
    GdkPixbuf *photo;
    GError *error;
};

static gpointer decode(gpointer user_data)
{
    Decoding *decoding = user_data;
    if (g_file_test(decoding->path, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GDir) folder = g_dir_open(decoding->path, 0, &decoding->error);
        if (folder)
            g_set_error(&decoding->error, OASIS_ERROR, OASIS_ERROR_IMAGE,
                        "invalid image: no photos in this folder");
    } else {
        decoding->photo = gst_oasis_photo_load(decoding->path, &decoding->error);
    }
    g_async_queue_push(decoding->done, decoding);
    return NULL;
}

Decoding *decoding_begin(const char *path)
{
    Decoding *decoding = g_new0(Decoding, 1);
    decoding->path = path;
    decoding->done = g_async_queue_new();
    decoding->thread = g_thread_new("decode", decode, decoding);
    return decoding;
}

GdkPixbuf *decoding_wait(Decoding *decoding, GCancellable *cancellable, GError **error)
{
    while (!g_async_queue_timeout_pop(decoding->done, LOOK_UP_MICROSECONDS))
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return NULL;
    if (decoding->error)
        g_propagate_error(error, g_steal_pointer(&decoding->error));
    return g_steal_pointer(&decoding->photo);
}

void decoding_free(Decoding *decoding)
{
    g_thread_join(decoding->thread);
    g_async_queue_unref(decoding->done);
    g_clear_object(&decoding->photo);
    g_clear_error(&decoding->error);
    g_free(decoding);
}
