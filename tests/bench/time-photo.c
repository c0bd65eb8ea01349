/* The C side of binding.py. For each line on stdin, reads and describes the photo, and prints the
 * microseconds that it took. The line "pixels" leaves out the reading. */
#include "pictures/photo.h"

#include <oasis/oasis.h>
#include <stdio.h>

static gboolean describe(OasisContext *context, GdkPixbuf *photo, const OasisOptions *options,
                         GError **error)
{
    OasisPicture picture = {OASIS_FORMAT_RGB,
                            gdk_pixbuf_get_width(photo),
                            gdk_pixbuf_get_height(photo),
                            {gdk_pixbuf_read_pixels(photo)},
                            {gdk_pixbuf_get_rowstride(photo)}};
    g_autoptr(OasisRecord) record = oasis_describe(context, &picture, options, nullptr, error);
    return record != nullptr;
}

static gboolean serve(const char *path, const char *options_json, GError **error)
{
    g_autoptr(GdkPixbuf) decoded = gst_oasis_photo_load(path, error);
    g_autoptr(OasisOptions) options = decoded ? oasis_options_new(options_json, error) : nullptr;
    g_autoptr(OasisContext) context = options ? oasis_context_new(nullptr, 0, error) : nullptr;

    for (char line[16]; context && fgets(line, sizeof line, stdin);) {
        gint64 start = g_get_monotonic_time();
        g_autoptr(GdkPixbuf) photo = g_str_equal(line, "pixels\n")
                                         ? g_object_ref(decoded)
                                         : gst_oasis_photo_load(path, error);
        if (!photo || !describe(context, photo, options, error))
            return FALSE;
        g_print("%" G_GINT64_FORMAT "\n", g_get_monotonic_time() - start);
    }
    return context != nullptr;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = nullptr;
    if (argc == 3 && serve(argv[1], argv[2], &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error ? error->message : "usage: time-photo PHOTO OPTIONS");
    return EXIT_FAILURE;
}
