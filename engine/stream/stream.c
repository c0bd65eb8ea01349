#include "stream/stream.h"

#include "stream/tracks/events.h"

/* Seconds from one frame to the next, where the timestamps do not tell, and at most. */
#define ASSUMED_STEP 0.1
#define LEAST_STEP 1e-3
#define LONGEST_STEP 3600.0

void stream_init(Stream *stream, const Engine *engine, OasisForm *form)
{
    *stream = (Stream){*engine, .zones = zones_new()};
    stream->moment = (Moment){&stream->engine, .pts = OASIS_NO_TIME, .step = ASSUMED_STEP,
                              .thumbnail = &stream->thumbnail, .camera = &stream->camera};
    spotter_init(&stream->spotter);
    scribe_init(&stream->scribe, &stream->spotter.tracker);
    narrator_init(&stream->narrator, &stream->spotter, &stream->scribe);
    if (form)
        office_init(stream->office = g_new(Office, 1), form, &stream->spotter, &stream->scribe);
    for (int stage = 0; stage < OASIS_N_STAGES; stage++)
        stream->stats.stages[stage].age = -1;
}

void stream_clear(Stream *stream)
{
    if (stream->office)
        office_clear(stream->office);
    g_free(stream->office);
    chronicle_clear(&stream->chronicle);
    narrator_clear(&stream->narrator);
    scribe_clear(&stream->scribe);
    spotter_clear(&stream->spotter);
    camera_clear(&stream->camera);
    arena_clear(&stream->scratch);
    thumbnail_clear(&stream->thumbnail);
    g_array_unref(stream->zones);
    oasis_options_free(stream->options);
    oasis_record_unref(stream->report.record);
}

/* What has been found so far may no longer hold. */
static void start_over(Stream *stream)
{
    spotter_reset(&stream->spotter);
    scribe_reset(&stream->scribe);
    narrator_reset(&stream->narrator);
    if (stream->office) {
        lane_reset(&stream->office->quick.lane);
        lane_reset(&stream->office->slow.lane);
        returns_withdraw(&stream->office->returns);
    }
}

void stream_interrupt(Stream *stream)
{
    start_over(stream);
    stream->is_interrupted = TRUE;
    stream->moment.pts = OASIS_NO_TIME;
}

void stream_configure(Stream *stream, const OasisOptions *options,
                      const OasisStreamSettings *settings, GArray *zones)
{
    Moment *moment = &stream->moment;
    gboolean is_alike = stream->options && options_equal(options, stream->options) &&
                        moment->is_live == !!settings->live;
    moment->is_live = !!settings->live;
    moment->reuses = !settings->no_reuse;
    moment->least_gap = settings->max_rate > 0 ? 1 / settings->max_rate : 0;
    if (zones) {
        track_events_replace_zones(&stream->spotter.tracker, stream->zones, zones);
        g_array_unref(stream->zones);
        stream->zones = zones;
    }
    if (is_alike)
        return;

    oasis_options_free(stream->options);
    stream->options = oasis_options_copy(options);
    start_over(stream);
    if (stream->office) {
        office_configure(stream->office, options);
        return;
    }
    chronicle_configure(&stream->chronicle, options);
    Needs needs = stream->chronicle.needs;
    lane_configure(&stream->spotter.lane, needs.objects ? options : NULL);
    lane_configure(&stream->scribe.lane, needs.text ? options : NULL);
    lane_configure(&stream->narrator.lane, needs.vlm ? options : NULL);
    for (guint i = 0; !needs.objects && i < stream->spotter.tracker.tracks->len; i++)
        tracker_at(&stream->spotter.tracker, i)->has_ended = TRUE;
}

/* A timestamp that is missing, repeats or jumps back counts as a usual step. */
static void advance_time(Stream *stream, guint64 pts)
{
    Moment *moment = &stream->moment;
    if (pts != OASIS_NO_TIME && moment->pts != OASIS_NO_TIME && pts > moment->pts)
        moment->step = CLAMP((double)(pts - moment->pts) / 1e9, LEAST_STEP, LONGEST_STEP);
    else if (moment->step > 10 * ASSUMED_STEP || moment->step <= LEAST_STEP)
        moment->step = ASSUMED_STEP;
    moment->time += stream->stats.frames++ ? moment->step : 0;
    moment->pts = pts;
}

static gboolean watch(Stream *stream, GError **error)
{
    const Moment *moment = &stream->moment;
    OasisBox roi = stream->options->roi;
    gboolean is_reshaped;
    if (!thumbnail_take(&stream->thumbnail, stream->engine.kernels, moment->picture,
                        stream->office ? office_view(stream->office, roi) : roi, &stream->scratch,
                        &is_reshaped, error))
        return FALSE;
    OasisRect area = picture_area(moment->picture);
    FrameShape shape = {area.width, area.height, moment->picture->orientation};
    if (is_reshaped || stream->is_interrupted || memcmp(&shape, &stream->shape, sizeof shape) != 0)
        camera_restart(&stream->camera, &stream->thumbnail);
    else
        camera_follow(&stream->camera, &stream->thumbnail, moment->step);
    stream->is_interrupted = FALSE;
    stream->shape = shape;

    if (stream->camera.has_cut)
        start_over(stream);
    if (stream->camera.has_cut || stream->camera.has_moved)
        thumbnail_forget(&stream->thumbnail);
    else
        thumbnail_learn(&stream->thumbnail, moment->step);
    return TRUE;
}

static gboolean catch_up(Stream *stream, GError **error)
{
    const Moment *moment = &stream->moment;
    Office *office = stream->office;
    Lane *lanes[] = {&stream->spotter.lane, &stream->scribe.lane, &stream->narrator.lane,
                     office ? &office->quick.lane : NULL, office ? &office->slow.lane : NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(lanes) && lanes[i]; i++)
        if (!lane_collect(lanes[i], moment, error))
            return FALSE;
    spotter_follow(&stream->spotter, moment);
    scribe_follow(&stream->scribe, moment);
    return TRUE;
}

static gboolean make_record(Stream *stream, GError **error)
{
    Moment *moment = &stream->moment;
    Lane *lanes[] = {&stream->spotter.lane, &stream->scribe.lane, &stream->narrator.lane};
    for (gsize i = 0; i < G_N_ELEMENTS(lanes); i++)
        if (!lane_dispatch(lanes[i], moment, error))
            return FALSE;

    OasisReport *report = &stream->report;
    Sources sources = {stream->options, stream->zones, &stream->spotter, &stream->scribe,
                       &stream->narrator};
    oasis_record_unref(report->record);
    report->record = chronicle_write(&stream->chronicle, &sources, moment, &report->is_news);
    const Lane *first = lanes[0]->options ? lanes[0] : lanes[1]->options ? lanes[1] : lanes[2];
    report->analysed_pts = first->options ? lane_pts(first) : moment->pts;
    return TRUE;
}

static gboolean make_answers(Stream *stream, const Evidence *earlier, GError **error)
{
    Office *office = stream->office;
    if (!office_work(office, &stream->moment, earlier, error))
        return FALSE;
    const Lane *lane = office->quick.lane.options ? &office->quick.lane : &office->slow.lane;
    stream->report.answers = office->returns.answers;
    stream->report.analysed_pts = lane_pts(lane);
    stream->report.is_news = office->returns.is_news;
    office->returns.is_news = FALSE;
    return TRUE;
}

static void count(Stream *stream)
{
    const Office *office = stream->office;
    const Lane *lanes[] = {[OASIS_STAGE_DETECTOR] = &stream->spotter.lane,
                           [OASIS_STAGE_READER] = &stream->scribe.lane,
                           [OASIS_STAGE_LANGUAGE] =
                               office ? &office->slow.lane : &stream->narrator.lane,
                           [OASIS_STAGE_FORM] = office ? &office->quick.lane : NULL};
    for (int stage = 0; stage < OASIS_N_STAGES; stage++) {
        const Lane *lane = lanes[stage];
        if (lane && lane->runs) {
            stream->stats.stages[stage].runs = lane->runs;
            stream->stats.stages[stage].seconds = lane->seconds;
            stream->stats.stages[stage].age = stream->moment.time - lane->seen_at;
        }
    }
}

gboolean stream_push(Stream *stream, const OasisPicture *picture, guint64 pts,
                     const Evidence *earlier, GCancellable *cancellable, GError **error)
{
    Moment *moment = &stream->moment;
    advance_time(stream, pts);
    moment->picture = picture;
    moment->cancellable = cancellable;
    gboolean done =
        watch(stream, error) && catch_up(stream, error) &&
        (stream->office ? make_answers(stream, earlier, error) : make_record(stream, error));
    g_clear_pointer(&moment->copy, picture_release);
    if (done)
        tracker_sweep(&stream->spotter.tracker);
    else
        stream_interrupt(stream);
    stream->report.time = moment->time;
    count(stream);
    return done;
}
