#include "draw-photos.h"

#include "common/files.h"
#include "draft.h"

typedef struct {
    const char *extension;
    const char *type; /* gdk-pixbuf's */
    const char *option, *value;
} PictureFormat;

/* The usual quality of 75 smears small coloured labels. */
static const PictureFormat formats[] = {
    {".jpg", "jpeg", "quality", "90"},
    {".jpeg", "jpeg", "quality", "90"},
    {".png", "png"},
    {".webp", "webp", "quality", "90"},
};

static const PictureFormat *format_of(const char *path)
{
    for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
        if (has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

static GStrv plan_file(const char *path, const Album *album, GError **error)
{
    if (album->paths[1])
        refuse_draw(error, "takes a folder when there are several photos, as in --draw drawn/");
    else if (!format_of(path))
        refuse_draw(error, "takes a folder or a .jpg, .png or .webp file, not \"%s\"", path);
    else
        return g_strdupv((char *[]){(char *)path, NULL});
    return NULL;
}

static GStrv plan_folder(const char *folder, const Album *album, GError **error)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GHashTable) photo_by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; album->paths[i]; i++) {
        const char *own_name = album->names[i];
        g_autofree char *name = g_strconcat(own_name, format_of(own_name) ? "" : ".jpg", NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const char *other = g_hash_table_lookup(photo_by_path, path);
        if (other) {
            refuse_draw(error, "would save both %s and %s as %s", other, album->paths[i], path);
            return NULL;
        }
        g_hash_table_insert(photo_by_path, g_strdup(path), album->paths[i]);
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static gboolean make_folders(char *const *paths, GError **error)
{
    for (; *paths; paths++) {
        g_autofree char *folder = g_path_get_dirname(*paths);
        if (g_mkdir_with_parents(folder, 0777) != 0)
            return gst_oasis_fail_on_file("make the folder", folder, error);
    }
    return TRUE;
}

GStrv plan_drawings(const char *out, const Album *album, GError **error)
{
    gboolean is_folder = g_str_has_suffix(out, "/") || g_file_test(out, G_FILE_TEST_IS_DIR);
    g_auto(GStrv) paths = (is_folder ? plan_folder : plan_file)(out, album, error);
    if (!paths || !check_inputs_are_spared(album->paths, paths, "draw", error) ||
        (is_folder && !make_folders(paths, error)))
        return NULL;
    return g_steal_pointer(&paths);
}

static gboolean draw(GstOasisPainter *painter, GdkPixbuf *photo, const GArray *marks,
                     GError **error)
{
    OasisRect all = {0, 0, gdk_pixbuf_get_width(photo), gdk_pixbuf_get_height(photo)};
    GstVideoFrame frame = {.data = {gdk_pixbuf_get_pixels(photo)}};
    gst_video_info_set_format(&frame.info, GST_VIDEO_FORMAT_RGB, all.width, all.height);
    frame.info.stride[0] = gdk_pixbuf_get_rowstride(photo);

    return gst_oasis_painter_draw(painter, marks, &frame, all, OASIS_ORIENTATION_UPRIGHT, error);
}

gboolean save_drawing(GstOasisPainter *painter, GdkPixbuf *photo, const GArray *marks,
                      const char *path, GError **error)
{
    g_auto(Draft) draft = {0};
    if (!draft_begin(&draft, path, error) || !draw(painter, photo, marks, error))
        return FALSE;

    const PictureFormat *format = format_of(path);
    g_autoptr(GError) cause = NULL;
    if (!gdk_pixbuf_save(photo, draft.temporary, format->type, &cause, format->option,
                         format->value, NULL))
        return draft_fail(&draft, cause ? cause->message : "it cannot be encoded", error);
    return draft_commit(&draft, error);
}
