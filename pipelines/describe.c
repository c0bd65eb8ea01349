/* Prints a photo's record. docs/c-api.md says how to build it. */
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <oasis/oasis.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkPixbuf) stored = argc == 2 ? gdk_pixbuf_new_from_file(argv[1], &error) : NULL;
    g_autoptr(OasisContext) context = stored ? oasis_context_new(NULL, 0, &error) : NULL;
    g_autoptr(OasisRecord) record = NULL;
    if (context) {
        g_autoptr(GdkPixbuf) photo = gdk_pixbuf_apply_embedded_orientation(stored);
        OasisPicture picture = {
            .format = gdk_pixbuf_get_has_alpha(photo) ? OASIS_FORMAT_RGBX : OASIS_FORMAT_RGB,
            .width = gdk_pixbuf_get_width(photo),
            .height = gdk_pixbuf_get_height(photo),
            .planes = {gdk_pixbuf_read_pixels(photo)},
            .strides = {gdk_pixbuf_get_rowstride(photo)},
        };
        record = oasis_describe(context, &picture, NULL, NULL, &error);
    }
    if (!record) {
        g_printerr("%s\n", error ? error->message : "usage: describe PHOTO");
        return EXIT_FAILURE;
    }
    puts(oasis_record_json(record));
    return EXIT_SUCCESS;
}
