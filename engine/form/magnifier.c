#include "form/magnifier.h"

#include "ops/box.h"
#include "ops/resize.h"

/* Around the passage, in heights of its letters. The first reading may have missed a group. */
#define ROOM_BESIDE 2.5f
#define ROOM_ABOVE 1.2f

#define LARGEST_SIDE 1024 /* pixels */

static OasisBox surroundings(const View *view, const Passage *passage)
{
    const OasisPicture *picture = view_scene(view)->picture;
    OasisBox box = picture_box_to_upright(picture, passage->box);
    OasisBox all = picture_box_to_upright(picture, view_region(view));
    float across = ROOM_BESIDE * (float)(passage->height / picture_aspect(picture));
    float down = ROOM_ABOVE * (float)passage->height;
    return picture_box_to_stored(picture, (OasisBox){MAX(box.left - across, all.left),
                                                     MAX(box.top - down, all.top),
                                                     MIN(box.right + across, all.right),
                                                     MIN(box.bottom + down, all.bottom)});
}

static int side(double pixels)
{
    return (int)CLAMP(pixels, 1, LARGEST_SIDE);
}

GArray *magnifier_read(const View *view, const Passage *passage, Lens lens, GError **error)
{
    const Scene *scene = view_scene(view);
    OasisBox region = surroundings(view, passage);
    OasisPicture cut = picture_cut(scene->picture, &region);
    OasisBox upright = picture_box_to_upright(scene->picture, region);
    double rows = (upright.bottom - upright.top) / passage->height * lens.height;
    int width = side(rows * picture_aspect(&cut) * lens.stretch), height = side(rows);

    g_autofree guint8 *pixels = g_malloc_n((gsize)width * height, 4);
    Tensor magnified = tensor_bytes(pixels, width, height, 4, 0);
    Arena scratch = {0};
    gboolean done = resize_picture(scene->compute, &cut, &scratch, &magnified, error);
    arena_clear(&scratch);

    OasisPicture picture = {OASIS_FORMAT_RGBX, width, height, {pixels}, {4 * width}};
    OasisOptions options = need_options(NEED_LINES, scene->options);
    options.roi = (OasisBox){0, 0, 1, 1};
    g_autoptr(OasisRecord) record =
        done ? describe(scene->models, scene->compute, &picture, &options, error) : NULL;
    if (!record)
        return NULL;
    GArray *lines = record->evidence.lines;
    for (guint i = 0; i < lines->len; i++) {
        OasisText *line = &g_array_index(lines, OasisText, i);
        line->box = picture_box_to_stored(scene->picture, box_within(upright, line->box));
    }
    return lines_offer(lines, scene->picture);
}
