#include "form/plan.h"

#include "form/english.h"

void plan_clear(Plan *plan)
{
    target_clear(&plan->target);
    for (guint i = 0; plan->alternatives && i < plan->alternatives->len; i++) {
        g_free(plan_alternative(plan, i)->words);
        target_clear(&plan_alternative(plan, i)->target);
    }
    g_clear_pointer(&plan->alternatives, g_array_unref);
    g_clear_pointer(&plan->queries, g_ptr_array_unref);
    g_clear_pointer(&plan->checks, g_ptr_array_unref);
    g_clear_pointer(&plan->subject, g_ptr_array_unref);
    g_free(plan->question);
}

const Target *plan_box_target(const Plan *plan, guint alternative)
{
    const Alternative *chosen = plan_alternative(plan, alternative);
    /* "orange" is a car's colour here, and no fruit. */
    gboolean is_quality = word_in(chosen->words, COLOURS);
    const Target *own = &chosen->target, *subject = &plan->target;
    const Target *target =
        own->names && !(is_quality && plan->route != ROUTE_DETECTOR) ? own : subject;
    return target->names && !target->negated ? target : NULL;
}
