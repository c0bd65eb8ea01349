/* Makes records from made-up logits, for test_mask_formats.py.
 *
 *     mask-cases WIDTH HEIGHT ORIENTATION COUNT OPTIONS...
 *
 * stdin has the upright picture as RGBX, then for each object its score, its upright box and its
 * logits, as floats. Prints a record for each of OPTIONS. The objects are called $NAME. */
#include "record/masks/masks.h"
#include "json/record-json.h"

#include <stdio.h>

static void read_input(gpointer to, gsize size)
{
    g_assert_cmpuint(fread(to, 1, size, stdin), ==, size);
}

static void print_records(Team *team, gpointer data)
{
    char **arguments = data;
    OasisPicture picture = {.width = (int)strtol(arguments[1], NULL, 10),
                            .height = (int)strtol(arguments[2], NULL, 10),
                            .orientation = (int)strtol(arguments[3], NULL, 10)};
    g_autofree guint8 *bytes = g_malloc(4 * picture.width * picture.height);
    read_input(bytes, 4 * picture.width * picture.height);
    Tensor pixels = tensor_bytes(bytes, picture.width, picture.height, 4, 0);
    if (picture_turn(&picture).transposed) {
        picture.width = pixels.height;
        picture.height = pixels.width;
    }

    const char *name = g_getenv("NAME");
    int count = (int)strtol(arguments[4], NULL, 10);
    g_autofree MaskLogits *logits = g_new(MaskLogits, count);
    g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(OasisObject));
    for (int i = 0; i < count; i++) {
        OasisObject object = {i + 1, name, .position = "center"};
        read_input(&object.score, sizeof object.score);
        read_input(&logits[i], sizeof *logits);
        object.box = picture_box_to_stored(&picture, logits[i].region);
        g_array_append_val(objects, object);
    }
    for (char **json = arguments + 5; *json; json++) {
        g_autoptr(OasisOptions) options = oasis_options_new(*json, NULL);
        g_autoptr(OasisRecord) record = record_new(SECTION_OBJECTS);
        record->objects = g_array_copy(objects);
        record->masks = masks_make(team, &(MaskSource){&picture, options->roi, &pixels}, logits,
                                   record->objects, options, NULL);
        g_autofree char *text = record_to_json(record, options);
        puts(text);
    }
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >, 5);
    team_run(2, print_records, argv);
    return 0;
}
