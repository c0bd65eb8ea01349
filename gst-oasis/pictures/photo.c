#include "pictures/photo.h"

#include "common/files.h"

#include <errno.h>
#include <gexiv2/gexiv2.h>
#include <oasis/oasis.h>

/* A JPEG that lacks only its end marker, as some cameras write them, holds back its last blocks. */
#define JPEG_BLOCK_ROWS 16

typedef struct {
    GdkPixbufLoader *loader;
    GByteArray *file;
    int width, height;
    int decoded_rows;
} Decoding;

static gboolean is_too_large(const Decoding *decoding)
{
    return MAX(decoding->width, decoding->height) > OASIS_MAX_SIDE ||
           (gint64)decoding->width * decoding->height > OASIS_MAX_PIXELS;
}

static void on_size(GdkPixbufLoader *loader, int width, int height, Decoding *decoding)
{
    decoding->width = width;
    decoding->height = height;
    if (is_too_large(decoding))
        gdk_pixbuf_loader_set_size(loader, 0, 0); /* stops the decoder before it allocates */
}

static void on_rows(GdkPixbufLoader *loader, int x, int y, int width, int height,
                    Decoding *decoding)
{
    decoding->decoded_rows = MAX(decoding->decoded_rows, y + height);
}

static gboolean G_GNUC_PRINTF(2, 3) refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_clear_error(error);
    *error = g_error_new_valist(OASIS_ERROR, OASIS_ERROR_IMAGE, format, arguments);
    va_end(arguments);
    return FALSE;
}

/* In pieces, so that a large file that is no photo is refused at its start. */
static gboolean feed(Decoding *decoding, const char *path, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "rbe");
    guint8 piece[1 << 16];

    for (size_t size; file && (size = fread(piece, 1, sizeof piece, file));) {
        if (decoding->file->len > G_MAXINT)
            return refuse(error, "the file is larger than 2 GB");
        g_byte_array_append(decoding->file, piece, size);
        if (!gdk_pixbuf_loader_write(decoding->loader, piece, size, error) ||
            is_too_large(decoding))
            return FALSE;
    }
    return (file && !ferror(file)) || refuse(error, "%s", g_strerror(errno));
}

static gboolean decode(Decoding *decoding, const char *path, GError **error)
{
    gboolean fed = feed(decoding, path, error);
    /* Counted before closing, when decoders make up the missing rows without a word. */
    gboolean begun = fed && gdk_pixbuf_loader_get_pixbuf(decoding->loader);
    gboolean lacks_rows = decoding->decoded_rows + JPEG_BLOCK_ROWS < decoding->height;
    gboolean closed = gdk_pixbuf_loader_close(decoding->loader, fed ? error : NULL);

    if (is_too_large(decoding))
        return refuse(error, "%dx%d is larger than the limit of %d pixels a side and %d in all",
                      decoding->width, decoding->height, OASIS_MAX_SIDE, OASIS_MAX_PIXELS);
    if (fed && decoding->file->len == 0)
        return refuse(error, "the file is empty");
    if (begun && (lacks_rows || !closed))
        return refuse(error, "the file is cut short");
    if (!fed || !closed)
        return FALSE;
    return gdk_pixbuf_loader_get_pixbuf(decoding->loader) ||
           refuse(error, "the file holds no picture");
}

/* White lettering on nothing would vanish on white. */
static guint32 ground_for(GdkPixbuf *photo)
{
    guint64 light = 0, opacity = 0;
    for (int y = 0; y < gdk_pixbuf_get_height(photo); y++) {
        const guint8 *rgba =
            gdk_pixbuf_read_pixels(photo) + (gsize)y * gdk_pixbuf_get_rowstride(photo);
        for (int x = gdk_pixbuf_get_width(photo); x > 0; x--, rgba += 4) {
            light += (guint64)rgba[1] * rgba[3];
            opacity += rgba[3];
        }
    }
    return light > 220 * opacity ? 0x000000ff : 0xffffffff;
}

static GdkPixbuf *made_opaque(GdkPixbuf *photo)
{
    if (!gdk_pixbuf_get_has_alpha(photo))
        return g_object_ref(photo);

    int width = gdk_pixbuf_get_width(photo), height = gdk_pixbuf_get_height(photo);
    GdkPixbuf *opaque = gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, width, height);
    if (opaque) {
        gdk_pixbuf_fill(opaque, ground_for(photo));
        gdk_pixbuf_composite(photo, opaque, 0, 0, width, height, 0, 0, 1, 1, GDK_INTERP_NEAREST,
                             255);
    }
    return opaque;
}

static gpointer initialise_gexiv2(gpointer unused)
{
    gexiv2_initialize();
    return NULL;
}

/* gdk-pixbuf's PNG and WebP decoders do not read the EXIF tag. The others do, or turn the pixels
 * themselves. */
static void tag_orientation(const Decoding *decoding, GdkPixbuf *stored)
{
    g_autofree char *format =
        gdk_pixbuf_format_get_name(gdk_pixbuf_loader_get_format(decoding->loader));
    if (!g_str_equal(format, "png") && !g_str_equal(format, "webp"))
        return;

    static GOnce once = G_ONCE_INIT;
    g_once(&once, initialise_gexiv2, NULL);
    GExiv2Metadata *metadata = gexiv2_metadata_new();
    if (gexiv2_metadata_open_buf(metadata, decoding->file->data, decoding->file->len, NULL)) {
        g_autofree char *tag =
            g_strdup_printf("%d", gexiv2_metadata_try_get_orientation(metadata, NULL));
        gdk_pixbuf_set_option(stored, "orientation", tag);
    }
    g_object_unref(metadata);
}

static GdkPixbuf *upright_and_opaque(const Decoding *decoding, GError **error)
{
    GdkPixbuf *stored = gdk_pixbuf_loader_get_pixbuf(decoding->loader);
    tag_orientation(decoding, stored);

    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(stored);
    GdkPixbuf *photo = upright ? made_opaque(upright) : NULL;
    if (!photo)
        refuse(error, "not enough memory for %dx%d pixels", decoding->width, decoding->height);
    return photo;
}

GdkPixbuf *gst_oasis_photo_load(const char *path, GError **error)
{
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GError) cause = NULL;
    Decoding decoding = {loader, file};

    g_signal_connect(loader, "size-prepared", G_CALLBACK(on_size), &decoding);
    g_signal_connect(loader, "area-updated", G_CALLBACK(on_rows), &decoding);
    GdkPixbuf *photo =
        decode(&decoding, path, &cause) ? upright_and_opaque(&decoding, &cause) : NULL;
    if (!photo)
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_IMAGE, "invalid image: %s",
                    cause ? cause->message : "it cannot be decoded");
    return photo;
}
