#include "stream/lanes/lane.h"

static void errand_clear(gpointer data)
{
    Errand *errand = data;
    errand->duty->clear(errand);
    oasis_options_free(errand->options);
    g_clear_pointer(&errand->copy, picture_release);
    g_clear_object(&errand->cancellable);
    g_clear_error(&errand->error);
}

static void errand_release(Errand *errand)
{
    g_atomic_rc_box_release_full(errand, errand_clear);
}

void lane_init(Lane *lane, const Duty *duty)
{
    *lane = (Lane){duty, .is_stale = TRUE, .sent_at = -INFINITY, .seen_at = -INFINITY,
                   .seen_pts = OASIS_NO_TIME};
}

void lane_reset(Lane *lane)
{
    if (lane->pending)
        g_cancellable_cancel(lane->pending->cancellable);
    g_clear_pointer(&lane->pending, errand_release);
    lane->is_stale = TRUE;
    lane->is_ready = FALSE;
}

void lane_configure(Lane *lane, const OasisOptions *options)
{
    lane_reset(lane);
    g_clear_pointer(&lane->options, oasis_options_free);
    lane->options = options ? oasis_options_copy(options) : NULL;
}

void lane_clear(Lane *lane)
{
    lane_configure(lane, NULL);
}

Errand *lane_errand(const Lane *lane, const Moment *moment)
{
    Errand *errand = g_atomic_rc_box_alloc0(lane->duty->errand_size);
    *errand = (Errand){lane->duty,
                       oasis_options_copy(lane->options),
                       .rank = lane->duty->rank,
                       .is_fresh = lane->is_stale,
                       .time = moment->time,
                       .pts = moment->pts,
                       .picture = moment->picture,
                       .kernels = moment->engine->kernels,
                       .models = moment->engine->models};
    return errand;
}

static gboolean run(Team *team, gpointer data, GError **error)
{
    Errand *errand = data;
    g_debug("running the %s", errand->duty->name);
    gint64 began = g_get_monotonic_time();
    gboolean done = errand->duty->run(errand, &(Compute){team, errand->kernels}, error);
    errand->seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    return done;
}

static void finish(gpointer data)
{
    Errand *errand = data;
    g_atomic_int_set(&errand->is_done, TRUE);
    errand_release(errand);
}

gboolean lane_collect(Lane *lane, const Moment *moment, GError **error)
{
    if (!lane->pending || !g_atomic_int_get(&lane->pending->is_done))
        return TRUE;
    Errand *errand = g_steal_pointer(&lane->pending);
    gboolean succeeded = !errand->error;
    if (succeeded) {
        lane->is_ready = TRUE;
        lane->seen_at = errand->time;
        lane->seen_pts = errand->pts;
        lane->runs++;
        lane->seconds += errand->seconds;
        lane->duty->take_in(lane, errand, moment);
    } else {
        g_propagate_error(error, g_steal_pointer(&errand->error));
    }
    errand_release(errand);
    return succeeded;
}

gboolean lane_dispatch(Lane *lane, Moment *moment, GError **error)
{
    if (!lane->options || lane->pending ||
        !has_elapsed(moment->least_gap, lane->sent_at, moment->time))
        return TRUE;
    Errand *errand = lane->pending = lane->duty->plan(lane, moment);
    if (!errand)
        return TRUE;
    lane->is_stale = FALSE;
    lane->sent_at = moment->time;
    Work work = {run, errand, moment->cancellable, &errand->error, .rank = errand->rank};
    if (!moment->is_live) {
        executor_wait(moment->engine->executor, &work);
        errand->is_done = TRUE;
        return lane_collect(lane, moment, error);
    }

    if (!moment->copy && !(moment->copy = picture_copy(moment->picture, error)))
        return FALSE;
    errand->picture = errand->copy = g_atomic_rc_box_acquire(moment->copy);
    work.cancellable = errand->cancellable = g_cancellable_new();
    work.slack = (gint64)(errand->slack * G_USEC_PER_SEC);
    work.data = g_atomic_rc_box_acquire(errand);
    executor_post(moment->engine->executor, &work, finish);
    return TRUE;
}
