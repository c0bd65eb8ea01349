/* A photo that is being decoded on another thread, while the engine works on the one before. */
#pragma once

#include <gdk-pixbuf/gdk-pixbuf.h>

typedef struct Decoding Decoding;

/* `path` must outlive it. */
Decoding *decoding_begin(const char *path);

/* Call at most once. */
GdkPixbuf *decoding_wait(Decoding *decoding, GCancellable *cancellable, GError **error);

/* Waits for the thread. */
void decoding_free(Decoding *decoding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoding, decoding_free)
