#include "album.h"

#include "draft.h"

#include <dirent.h>
#include <gdk-pixbuf/gdk-pixbuf.h>

typedef struct {
    GPtrArray *paths, *names;
    GStrv extensions;
    const char *left_out; /* a file_identity() */
} Walk;

static GStrv known_extensions(void)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_autoptr(GSList) formats = gdk_pixbuf_get_formats();
    for (GSList *format = formats; format; format = format->next) {
        g_auto(GStrv) extensions = gdk_pixbuf_format_get_extensions(format->data);
        g_strv_builder_addv(all, (const char **)extensions);
    }
    return g_strv_builder_end(all);
}

static gboolean is_photo(const Walk *walk, const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return g_strv_contains((const char *const *)walk->extensions, extension) &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* Not links, which may lead in a circle. */
static gboolean is_to_be_entered(const Walk *walk, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return FALSE;
    g_autofree char *identity = file_identity(path);
    return !walk->left_out || g_strcmp0(identity, walk->left_out) != 0;
}

/* Hidden files are thumbnails, the wastebasket, and the ._ twins that a Mac leaves. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static void add(const Walk *walk, const char *path, const char *name)
{
    g_ptr_array_add(walk->paths, g_strdup(path));
    g_ptr_array_add(walk->names, g_strdup(name));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a path can be long */
static void add_folder(const Walk *walk, const char *folder, const char *within)
{
    g_autofree struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0 && *within)
        add(walk, folder, within);

    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        g_autofree char *name = g_build_filename(within, entry->d_name, NULL);
        if (is_photo(walk, path))
            add(walk, path, name);
        else if (is_to_be_entered(walk, path))
            add_folder(walk, path, name);
    }
}

static GStrv to_strv(GPtrArray *strings)
{
    g_ptr_array_add(strings, NULL);
    return (GStrv)g_ptr_array_free(strings, FALSE);
}

Album album_list(char *const *operands, const char *left_out)
{
    g_auto(GStrv) extensions = known_extensions();
    g_autofree char *identity = left_out ? file_identity(left_out) : NULL;
    Walk walk = {g_ptr_array_new(), g_ptr_array_new(), extensions, identity};
    gboolean has_folder = FALSE;

    for (; *operands; operands++) {
        guint before = walk.paths->len;
        if (g_file_test(*operands, G_FILE_TEST_IS_DIR)) {
            has_folder = TRUE;
            add_folder(&walk, *operands, "");
        }
        g_autofree char *name = g_path_get_basename(*operands);
        if (walk.paths->len == before)
            add(&walk, *operands, name);
    }
    return (Album){to_strv(walk.paths), to_strv(walk.names), has_folder};
}

void album_clear(Album *album)
{
    g_strfreev(album->paths);
    g_strfreev(album->names);
}
