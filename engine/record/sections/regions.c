#include "record/sections/regions.h"

/* The head tells what is there, not where. These lie where they do in any upright picture. */
static const struct {
    const char *name, *position;
} kinds[N_SCENERY] = {
    [SCENERY_SKY] = {"sky", "top"},
    [SCENERY_ROAD] = {"road", "bottom"},
    [SCENERY_GRASS] = {"grass", "bottom"},
    [SCENERY_WATER] = {"water", "bottom"},
    [SCENERY_SNOW] = {"snow", "bottom"},
    [SCENERY_SAND] = {"sand", "bottom"},
    [SCENERY_FLOOR] = {"floor", "bottom"},
    [SCENERY_WALL] = {"wall", "background"},
    [SCENERY_FENCE] = {"fence", "background"},
    [SCENERY_BUILDINGS] = {"buildings", "background"},
    [SCENERY_TREES] = {"trees", "background"},
    [SCENERY_MOUNTAINS] = {"mountains", "background"},
    [SCENERY_CROWD] = {"crowd", "background"},
};

const char *region_name(SceneryTrait trait)
{
    return kinds[trait].name;
}

void regions_add(Study *study, const char *name, const char *position)
{
    OasisRecord *record = study->record;
    OasisRegion region = {(int)(record->objects->len + record->regions->len) + 1, name, position};
    g_array_append_val(record->regions, region);
}

void regions_find(Study *study)
{
    for (SceneryTrait trait = 0; trait < N_SCENERY; trait++)
        if (kinds[trait].name && study_shows(study, trait))
            regions_add(study, kinds[trait].name, kinds[trait].position);
}

int regions_id(const Study *study, SceneryTrait trait)
{
    const GArray *regions = study->record->regions;
    for (guint i = 0; i < regions->len; i++)
        if (g_array_index(regions, OasisRegion, i).name == kinds[trait].name)
            return g_array_index(regions, OasisRegion, i).id;
    return 0;
}
