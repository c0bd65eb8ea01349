/* The plan, in words. */
#include "form/planner.h"
#include "ops/box.h"

static void write_target(GString *text, const Target *target)
{
    g_string_append_printf(text, "%s%s", target->colour ? target->colour : "",
                           target->colour ? " " : "");
    for (guint i = 0; i < target->names->len; i++)
        g_string_append_printf(text, "%s%s", i ? " or " : "", (char *)target->names->pdata[i]);
    if (target->side)
        g_string_append(text, target->side == SIDE_LEFT ? " on the left" : " on the right");
}

static void write_detector(GString *text, const FormField *field)
{
    const Plan *plan = &field->plan;
    const Target *target = &plan->target;
    if (!target->names) {
        const char *joint = "detector chooses among ";
        for (guint i = 0; i < plan->alternatives->len; i++) {
            if (!plan_alternative(plan, i)->is_none) {
                g_string_append(text, joint);
                write_target(text, &plan_alternative(plan, i)->target);
                joint = ", ";
            }
        }
        return;
    }
    if (plan->is_yes_or_no)
        g_string_append_printf(text, "detector looks for %s %d ",
                               target->is_exact  ? "exactly"
                               : target->negated ? "fewer than"
                                                 : "at least",
                               target->least);
    else
        g_string_append(text, "detector counts ");
    write_target(text, target);
    if (target->check)
        g_string_append_printf(text, "; language model is asked of each \"%s\"%s", target->check,
                               target->must_fail ? ", and must say no" : "");
}

static void write_box(GString *text, const FormField *field)
{
    const Plan *choice = &field->of->plan;
    g_string_append_printf(text, "box of \"%s\"", field->of->name);
    for (guint i = 0; i < choice->alternatives->len; i++) {
        const Target *target = plan_box_target(choice, i);
        if (plan_alternative(choice, i)->is_none)
            continue;
        g_string_append_printf(text, "; %s: %s", field_choice(field->of, i)->label,
                               target ? "detector finds " : "reader finds the words");
        if (target)
            write_target(text, target);
    }
}

static void write_route(GString *text, const FormField *field)
{
    static const char *const readings[] = {
        [READ_PROMINENT] = "reader takes the most prominent line",
        [READ_PLATE] = "reader takes the line most like a number plate",
        [READ_ASKED] = "reader offers its lines; "};
    const Plan *plan = &field->plan;
    if (plan->route == ROUTE_DETECTOR)
        write_detector(text, field);
    if (plan->route == ROUTE_BOX)
        write_box(text, field);
    if (plan->route == ROUTE_SCENERY)
        g_string_append(text, "scenery head judges it");
    if (plan->route == ROUTE_READER)
        g_string_append_printf(text, "%s%s", readings[plan->line_choice],
                               field->pattern ? " that matches the pattern" : "");
    if (plan->question)
        g_string_append_printf(text, "language model is asked \"%s\"", plan->question);
}

static void write_conditions(GString *text, const FormField *field)
{
    const Plan *plan = &field->plan;
    if (plan->route == ROUTE_LANGUAGE && plan->is_yes_or_no && plan->target.names)
        g_string_append_printf(text, "; no unless the detector finds a %s",
                               plan->target.names->len > 1 ? "thing of that kind"
                                                           : (char *)plan->target.names->pdata[0]);
    if (plan->is_inverted)
        g_string_append(text, "; the answer is the opposite");
    if (plan->subject->len)
        g_string_append_printf(text, "; none unless \"%s\"",
                               ((const Query *)plan->subject->pdata[0])->question);
    if (plan->setting.sign)
        g_string_append_printf(text, "; none unless %s",
                               plan->setting.sign > 0 ? "outdoors" : "indoors");
    if (box_area(field->zone) > 0) {
        UnitBox zone = box_to_units(field->zone);
        g_string_append_printf(text, "; within [%d,%d,%d,%d]", zone.left, zone.top, zone.right,
                               zone.bottom);
    }
}

char *oasis_form_explain(const OasisForm *form)
{
    g_return_val_if_fail(form, NULL);
    GString *text = g_string_new("");
    for (guint i = 0; i < form->fields->len; i++) {
        const FormField *field = form->fields->pdata[i];
        gsize start = text->len;
        g_string_append_printf(text, "%s: ", field->name);
        write_route(text, field);
        write_conditions(text, field);
        for (char *at = text->str + start; *at; at++) /* one line a field, safe for a terminal */
            *at = g_ascii_iscntrl(*at) ? ' ' : *at;
        g_string_append_c(text, '\n');
    }
    static const char *const models[] = {"detector", "mask head", "text reader",
                                         "vision-language model"};
    guint needs = form_needs(form);
    needs |= needs & 1U << NEED_COLOURS ? 1U << NEED_SIGHTINGS : 0;
    const char *joint = "Models: ";
    for (Need need = 0; need < N_NEEDS; need++) {
        if (needs & 1U << need) {
            g_string_append_printf(text, "%s%s", joint, models[need]);
            joint = ", ";
        }
    }
    return g_string_free(text, FALSE);
}
