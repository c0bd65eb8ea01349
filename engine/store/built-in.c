#include "store/built-in.h"

static const guint8 detector_ranges[] = {
#embed "../../weights/detector/ranges.safetensors"
};
static const guint8 detector_scores[] = {
#embed "../../weights/detector/scores.safetensors"
};
static const guint8 forms_calibration[] = {
#embed "../../weights/forms/calibration.safetensors"
};
static const guint8 masks_head[] = {
#embed "../../weights/masks/head.safetensors"
};
static const guint8 text_finder[] = {
#embed "../../weights/text/finder.safetensors"
};
static const guint8 text_letters[] = {
#embed "../../weights/text/letters.safetensors"
};
static const guint8 text_reader[] = {
#embed "../../weights/text/reader.safetensors"
};
static const guint8 vlm_balances[] = {
#embed "../../weights/vlm/balances.safetensors"
};
static const guint8 vlm_scenery[] = {
#embed "../../weights/vlm/scenery.safetensors"
};

static const struct {
    const char *name;
    const guint8 *data;
    gsize size;
} files[] = {
    {"detector/ranges.safetensors", detector_ranges, sizeof detector_ranges},
    {"detector/scores.safetensors", detector_scores, sizeof detector_scores},
    {"forms/calibration.safetensors", forms_calibration, sizeof forms_calibration},
    {"masks/head.safetensors", masks_head, sizeof masks_head},
    {"text/finder.safetensors", text_finder, sizeof text_finder},
    {"text/letters.safetensors", text_letters, sizeof text_letters},
    {"text/reader.safetensors", text_reader, sizeof text_reader},
    {"vlm/balances.safetensors", vlm_balances, sizeof vlm_balances},
    {"vlm/scenery.safetensors", vlm_scenery, sizeof vlm_scenery},
};

GBytes *built_in_file(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        if (g_str_equal(files[i].name, name))
            return g_bytes_new_static(files[i].data, files[i].size);
    return nullptr;
}
