#include "form/view.h"

#include "ops/box.h"
#include "ops/resize.h"

#define TRACED_SCORE 0.3
#define ALL_OBJECTS 100
#define ROOM 0.15f /* on each side of a close-up, as a share of the box */

/* Scaled down so far, noise averages out. */
#define THUMBNAIL 24
#define LEAST_CONTRAST 16

struct View {
    const Scene *scene;
    OasisBox region;
    OasisRecord *records[N_NEEDS];
    const Evidence *used[N_NEEDS]; /* from those, or from an earlier record */
    GPtrArray *close_ups;
};

OasisOptions need_options(Need need, const OasisOptions *options)
{
    static const guint sections[] = {SECTION_OBJECTS, SECTION_OBJECTS, SECTION_TEXT,
                                     SECTION_REGIONS};
    OasisOptions own = *options;
    own.sections = sections[need];
    own.fields = need == NEED_COLOURS ? FIELD_DESCRIPTION : FIELD_BBOX;
    own.conf = TRACED_SCORE;
    own.max_objects = ALL_OBJECTS;
    own.nms = own.agnostic_nms = FALSE;
    own.classes = NULL;
    own.language = 0;
    if (need != NEED_LINES)
        own.keywords = NULL;
    return own;
}

View *view_new(const Scene *scene, OasisBox region)
{
    View *view = g_new0(View, 1);
    *view = (View){scene, region,
                   .close_ups = g_ptr_array_new_with_free_func((GDestroyNotify)view_free)};
    return view;
}

void view_free(View *view)
{
    for (int need = 0; need < N_NEEDS; need++)
        oasis_record_unref(view->records[need]);
    g_ptr_array_unref(view->close_ups);
    g_free(view);
}

const Scene *view_scene(const View *view)
{
    return view->scene;
}

OasisBox view_region(const View *view)
{
    return view->region;
}

static gboolean likely_ones_are_traced(const GArray *sightings)
{
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        if (sighting->score >= TRACED_SCORE && !sighting->is_traced)
            return FALSE;
    }
    return TRUE;
}

gboolean evidence_meets(const Evidence *evidence, Need need, const OasisOptions *options)
{
    if (need == NEED_SIGHT)
        return evidence->sight && evidence_looks_alike(evidence->options, options);
    if (need == NEED_LINES)
        return evidence->lines && evidence_reads_alike(evidence->options, options);
    return evidence->sightings && evidence_detects_alike(evidence->options, options) &&
           (need == NEED_SIGHTINGS || likely_ones_are_traced(evidence->sightings));
}

static const Evidence *find_evidence(View *view, Need need, GError **error)
{
    const Scene *scene = view->scene;
    OasisOptions options = need_options(need, scene->options);
    options.roi = view->region;
    if (scene->earlier && evidence_meets(scene->earlier, need, &options))
        return scene->earlier;
    if (need == NEED_SIGHTINGS && view->used[NEED_COLOURS])
        return view->used[NEED_COLOURS];

    static const char *const names[] = {"detector", "detector and mask head", "text reader",
                                        "vision tower"};
    g_debug("running the %s for a form", names[need]);
    view->records[need] = describe(scene->models, scene->compute, scene->picture, &options, error);
    return view->records[need] ? &view->records[need]->evidence : NULL;
}

const Evidence *view_evidence(View *view, Need need, GError **error)
{
    if (!view->used[need])
        view->used[need] = find_evidence(view, need, error);
    const Evidence *evidence = view->used[need];
    if (evidence && need == NEED_SIGHT)
        vlm_recall(view->scene->models->vlm, evidence->sight);
    return evidence;
}

View *view_close_up(View *view, OasisBox box)
{
    OasisBox all = view->region;
    float across = ROOM * (box.right - box.left), down = ROOM * (box.bottom - box.top);
    OasisBox region = {MAX(box.left - across, all.left), MAX(box.top - down, all.top),
                       MIN(box.right + across, all.right), MIN(box.bottom + down, all.bottom)};
    for (guint i = 0; i < view->close_ups->len; i++)
        if (box_equal(((View *)view->close_ups->pdata[i])->region, region))
            return view->close_ups->pdata[i];
    View *close_up = view_new(view->scene, region);
    g_ptr_array_add(view->close_ups, close_up);
    return close_up;
}

gboolean view_has_found(const View *view, float score)
{
    const Evidence *seen = view->used[view->used[NEED_COLOURS] ? NEED_COLOURS : NEED_SIGHTINGS];
    const GArray *lines = view->used[NEED_LINES] ? view->used[NEED_LINES]->lines : NULL;
    for (guint i = 0; lines && i < lines->len; i++)
        if (g_array_index(lines, OasisText, i).score >= score)
            return TRUE;
    return seen && seen->sightings->len &&
           g_array_index(seen->sightings, Sighting, 0).score >= score;
}

gboolean view_is_blank(View *view, gboolean *blank, GError **error)
{
    guint8 pixels[THUMBNAIL * THUMBNAIL][4];
    Tensor thumbnail = tensor_bytes(*pixels, THUMBNAIL, THUMBNAIL, 4, 0);
    OasisBox region = view->region;
    OasisPicture cut = picture_cut(view->scene->picture, &region);
    Arena scratch = {0};
    gboolean done = resize_picture(view->scene->compute, &cut, &scratch, &thumbnail, error) &&
                    !team_check_cancelled(view->scene->compute->team, error);
    arena_clear(&scratch);

    *blank = TRUE;
    for (int channel = 0; done && channel < 3; channel++) {
        int least = G_MAXUINT8, most = 0;
        for (gsize i = 0; i < G_N_ELEMENTS(pixels); i++) {
            least = MIN(least, pixels[i][channel]);
            most = MAX(most, pixels[i][channel]);
        }
        *blank &= most - least < LEAST_CONTRAST;
    }
    return done;
}
