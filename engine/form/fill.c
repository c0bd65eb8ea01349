#include "form/fill.h"

#include "form/by-detector.h"
#include "form/by-language.h"
#include "form/by-reader.h"
#include "form/planner.h"
#include "ops/box.h"

#define SURE_SCORE 0.5f

gboolean form_load(OasisForm *form, Models *models, const Compute *compute,
                   const OasisOptions *options, GError **error)
{
    guint needs = form_needs(form);
    for (Need need = 0; need < N_NEEDS; need++) {
        OasisOptions own = need_options(need, options);
        if (needs & 1U << need && !models_load(models, compute, &own, error))
            return FALSE;
    }
    return !(needs & 1U << NEED_SIGHT) || language_learn_priors(form, models->vlm, compute, error);
}

static OasisBox region_of(const FormField *field, const Scene *scene)
{
    return box_area(field->zone) > 0 ? field->zone : scene->options->roi;
}

static gboolean is_wanted(const FormField *field, const Scene *scene)
{
    return !scene->wanted || scene->wanted[field->index];
}

/* The views of one picture, one for each zone. */
static View *view_for(GPtrArray *views, const Scene *scene, OasisBox region)
{
    for (guint i = 0; i < views->len; i++)
        if (box_equal(view_region(views->pdata[i]), region))
            return views->pdata[i];
    g_ptr_array_add(views, view_new(scene, region));
    return views->pdata[views->len - 1];
}

static gboolean locate(const Sheet *sheet, const FormField *field, GError **error)
{
    const Plan *choice = &field->of->plan;
    int chosen = answers_chosen(sheet->answers, field->of);
    if (chosen < 0 || plan_alternative(choice, chosen)->is_none)
        return TRUE;
    const Target *target = plan_box_target(choice, chosen);
    if (choice->is_yes_or_no && (!target || (guint)chosen != choice->yes))
        return TRUE;
    return target ? detector_locate(sheet, field, target, error)
                  : reader_locate(sheet, field, plan_alternative(choice, chosen)->words, error);
}

static gboolean answer(Sheet *sheet, const FormField *field, GError **error)
{
    double possible = 1;
    switch (field->plan.route) {
    case ROUTE_DETECTOR:
        return detector_answer(sheet, field, error);
    case ROUTE_READER:
        return reader_answer(sheet, field, error);
    case ROUTE_BOX:
        return locate(sheet, field, error);
    default:
        return (!field->plan.is_yes_or_no || !field->plan.target.names ||
                detector_finds(sheet, field, &possible, error)) &&
               language_answer(sheet, field, possible, error);
    }
}

/* Fields of one zone and one route. */
static gboolean answer_all(OasisAnswers *answers, View *view, const GPtrArray *fields, Route route,
                           GError **error)
{
    Sheet sheet = {answers, view};
    gboolean done = route != ROUTE_LANGUAGE || language_ask(&sheet, fields, error);
    for (guint i = 0; done && i < fields->len; i++)
        done = answer(&sheet, fields->pdata[i], error) &&
               !team_check_cancelled(view_scene(view)->compute->team, error);
    g_clear_pointer(&sheet.scores, g_hash_table_unref);
    return done;
}

/* The mask head needs the detector's features, so it cannot be added to a run afterwards. */
static gboolean trace_first(const OasisForm *form, const Scene *scene, GPtrArray *views,
                            GError **error)
{
    for (guint i = 0; i < form->fields->len; i++) {
        const FormField *field = form->fields->pdata[i];
        View *view = view_for(views, scene, region_of(field, scene));
        if (is_wanted(field, scene) && field_needs(field) & 1U << NEED_COLOURS &&
            !view_evidence(view, NEED_COLOURS, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean follow_route(OasisAnswers *answers, GPtrArray *views, Route route, GError **error)
{
    const GPtrArray *all = answers->form->fields;
    for (guint v = 0; v < views->len; v++) {
        View *view = views->pdata[v];
        g_autoptr(GPtrArray) fields = g_ptr_array_new();
        for (guint i = 0; i < all->len; i++) {
            FormField *field = all->pdata[i];
            if (field->plan.route == route && is_wanted(field, view_scene(view)) &&
                box_equal(region_of(field, view_scene(view)), view_region(view)))
                g_ptr_array_add(fields, field);
        }
        if (!answer_all(answers, view, fields, route, error))
            return FALSE;
    }
    return TRUE;
}

/* A picture with little contrast may still hold something small. */
static gboolean shows_nothing(View *whole, const GPtrArray *views, gboolean *nothing,
                              GError **error)
{
    *nothing = FALSE;
    for (guint i = 0; i < views->len; i++)
        if (view_has_found(views->pdata[i], SURE_SCORE))
            return TRUE;
    return view_is_blank(whole, nothing, error);
}

OasisAnswers *form_fill(OasisForm *form, const Scene *scene, GError **error)
{
    g_autoptr(OasisAnswers) answers = answers_new(form);
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    if (!trace_first(form, scene, views, error))
        return NULL;
    for (Route route = 0; route <= ROUTE_BOX; route++)
        if (!follow_route(answers, views, route, error))
            return NULL;

    /* Of the whole picture, since a flat zone may just be an empty parking bay. */
    gboolean nothing;
    g_autoptr(View) whole = view_new(scene, (OasisBox){0, 0, 1, 1});
    if (!shows_nothing(whole, views, &nothing, error))
        return NULL;
    for (guint i = 0; nothing && i < form->fields->len; i++)
        answers_withhold(answers, form->fields->pdata[i]);
    return g_steal_pointer(&answers);
}
