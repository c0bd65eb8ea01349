#include "stream/lanes/scribe.h"

#include "record/sections/text.h"
#include "record/spelling.h"

/* Seconds. A reading is followed by a rest that grows with its area. */
#define SURVEY 10.0
#define LEAST_REST 0.2
#define REST_A_MEGAPIXEL 1.2
#define SLACK 0.4

#define ROOM 12.f /* thumbnail pixels round what has changed */
#define ON_CARRIER 0.9f
#define SAME_PLACE 0.3f
#define SAME_WORDS 0.35 /* the most that two readings of a line differ */
#define WITHIN_READING 0.95f
#define HIDDEN_SHARE 0.1f
#define VOTES_KEPT 0.8f
#define SCORE_GAIN 0.4f
#define SURE_SCORE 0.8f

typedef struct {
    Ballot strings;
    float score;
    OasisBox box;
    guint carrier;    /* the key of the track that it is written on, or 0 */
    OasisPoint path;  /* the carrier's or the camera's, when `box` was set */
    int readings;     /* in a row */
    gboolean is_open; /* the last reading did not agree, so it wants another */

    /* In the frame that is being read. */
    OasisBox anchor;
    gboolean is_hidden;
} TextLine;

/* A track in the frame that is being read. */
typedef struct {
    guint key;
    OasisBox box;
    OasisPoint path;
} Carrier;

typedef struct {
    Errand errand;
    gboolean replaces;
    OasisPoint drift;
    GArray *carriers;
    OasisRecord *record;
} Reading;

static TextLine *line_at(const Scribe *scribe, guint index)
{
    return scribe->lines->pdata[index];
}

static void line_free(gpointer line)
{
    ballot_clear(&((TextLine *)line)->strings);
    g_free(line);
}

/* Without area if nothing wants reading. It cuts no line that is known. */
static OasisBox region_to_read(Scribe *scribe, const Moment *moment)
{
    OasisBox bounds = scribe->lane.options->roi, region = {1, 1, 0, 0};
    changes_measure(&scribe->changes, moment->thumbnail);
    g_autoptr(GArray) patches = changes_find(&scribe->changes, bounds, moment->time);
    for (guint i = 0; i < patches->len; i++)
        region = box_union(region, g_array_index(patches, OasisBox, i));
    for (guint i = 0; i < scribe->lines->len; i++)
        if (line_at(scribe, i)->is_open)
            region = box_union(region, line_at(scribe, i)->box);
    if (box_area(region) <= 0)
        return region;

    region = thumbnail_grow(moment->thumbnail, region, ROOM);
    for (guint i = 0; i < 2 * scribe->lines->len; i++) {
        OasisBox box = line_at(scribe, i % scribe->lines->len)->box;
        if (box_shared_area(box, region) > 0)
            region = box_union(region, thumbnail_grow(moment->thumbnail, box, ROOM));
    }
    return box_clipped(region, bounds);
}

static void anchor_lines(Scribe *scribe, const Moment *moment, GArray *carriers)
{
    for (guint i = 0; i < scribe->lines->len; i++) {
        line_at(scribe, i)->anchor = line_at(scribe, i)->box;
        line_at(scribe, i)->is_hidden = FALSE;
    }
    for (guint t = 0; t < scribe->tracker->tracks->len; t++) {
        const Track *track = tracker_at(scribe->tracker, t);
        if (track->misses || track->is_repeat || track->is_suspect)
            continue;
        g_array_append_val(carriers, ((Carrier){track->key, track->box, track->path}));
        for (guint i = 0; i < scribe->lines->len; i++) {
            TextLine *line = line_at(scribe, i);
            line->is_hidden |= line->carrier != track->key && line->readings > 0 &&
                               track_stirs(track, moment->time) &&
                               box_share_in(line->box, track->box) > HIDDEN_SHARE;
        }
    }
}

static Errand *plan(gpointer owner, const Moment *moment)
{
    Scribe *scribe = owner;
    OasisBox region = scribe->lane.options->roi;
    gboolean starts_over = lane_starts_over(&scribe->lane, moment);
    if (starts_over || has_elapsed(SURVEY, scribe->surveyed_at, moment->time))
        scribe->surveyed_at = moment->time;
    else if (!has_elapsed(0, scribe->rests_until, moment->time) ||
             box_area(region = region_to_read(scribe, moment)) <= 0)
        return NULL;

    Reading *reading = (Reading *)lane_errand(&scribe->lane, moment);
    reading->errand.slack = SLACK;
    reading->errand.options->roi = region;
    reading->replaces = starts_over;
    reading->drift = moment->camera->drift;
    reading->carriers = g_array_new(FALSE, FALSE, sizeof(Carrier));
    anchor_lines(scribe, moment, reading->carriers);
    changes_accept(&scribe->changes, moment->thumbnail, region);

    OasisRect area = picture_area(moment->picture);
    double megapixels = box_area(region) * (double)area.width * area.height / 1e6;
    scribe->rests_until = moment->time + MAX(LEAST_REST, REST_A_MEGAPIXEL * megapixels);
    return &reading->errand;
}

static gboolean run(Errand *errand, const Compute *compute, GError **error)
{
    Reading *reading = (Reading *)errand;
    reading->record = record_new(SECTION_TEXT);
    g_auto(Study) study = study_begin(errand->picture, errand->options, reading->record);
    return text_find(errand->models->text, compute, &study, error);
}

static void clear(Errand *errand)
{
    Reading *reading = (Reading *)errand;
    g_array_unref(reading->carriers);
    oasis_record_unref(reading->record);
}

static void place(TextLine *line, OasisBox box, const Reading *reading)
{
    const Carrier *smallest = NULL;
    for (guint i = 0; i < reading->carriers->len; i++) {
        const Carrier *carrier = &g_array_index(reading->carriers, Carrier, i);
        if (box_share_in(box, carrier->box) >= ON_CARRIER &&
            (!smallest || box_area(carrier->box) < box_area(smallest->box)))
            smallest = carrier;
    }
    line->anchor = line->box = box;
    line->carrier = smallest ? smallest->key : 0;
    line->path = smallest ? smallest->path : reading->drift;
}

/* The line in its place, or else one that says much the same and has moved. */
static TextLine *take_match(GPtrArray *unmatched, const OasisText *text)
{
    double best = 0;
    guint chosen = 0;
    for (guint i = 0; i < unmatched->len; i++) {
        const TextLine *line = unmatched->pdata[i];
        double overlap = box_iou(line->anchor, text->box);
        double unlike = spelling_difference(text->string, ballot_winner(&line->strings));
        double fit = overlap >= SAME_PLACE || unlike <= SAME_WORDS ? 1.001 + overlap - unlike : 0;
        if (fit > best)
            best = fit, chosen = i;
    }
    return best > 0 ? g_ptr_array_steal_index(unmatched, chosen) : NULL;
}

static void vote(TextLine *line, const OasisText *text)
{
    const char *before = ballot_winner(&line->strings);
    if (before && text->score >= SURE_SCORE &&
        spelling_difference(text->string, before) > SAME_WORDS)
        ballot_clear(&line->strings);
    gboolean is_first = !ballot_winner(&line->strings);
    ballot_cast(&line->strings, text->string, text->score, VOTES_KEPT);
    line->is_open = !g_str_equal(ballot_winner(&line->strings), text->string);
    if (!line->is_open)
        line->score += (is_first ? 1 : SCORE_GAIN) * (text->score - line->score);
    line->readings++;
}

/* Where a line that was not read just now belongs among those that were. */
static guint place_in_order(const GPtrArray *lines, OasisBox box, const OasisPicture *picture)
{
    box = picture_box_to_upright(picture, box);
    for (guint i = 0; i < lines->len; i++) {
        OasisBox other = picture_box_to_upright(picture, ((TextLine *)lines->pdata[i])->anchor);
        float middle = box_centre(box).y;
        if (middle < other.top || (middle < other.bottom && box.left < other.left))
            return i;
    }
    return lines->len;
}

static void take_in(gpointer owner, Errand *errand, const Moment *moment)
{
    Scribe *scribe = owner;
    const Reading *reading = (Reading *)errand;
    if (reading->replaces)
        g_ptr_array_set_size(scribe->lines, 0);
    g_autoptr(GPtrArray) examined = g_ptr_array_new_with_free_func(line_free);
    for (guint i = scribe->lines->len; i-- > 0;)
        if (box_share_in(box_clipped(line_at(scribe, i)->anchor, scribe->lane.options->roi),
                         errand->options->roi) >= WITHIN_READING)
            g_ptr_array_add(examined, g_ptr_array_steal_index(scribe->lines, i));

    g_autoptr(GPtrArray) read = g_ptr_array_new();
    for (guint i = 0; i < reading->record->text->len; i++) {
        const OasisText *text = &g_array_index(reading->record->text, OasisText, i);
        TextLine *line = take_match(examined, text);
        line = line ? line : g_new0(TextLine, 1);
        if (!line->is_hidden || g_str_equal(text->string, ballot_winner(&line->strings))) {
            vote(line, text);
            place(line, text->box, reading);
        }
        g_ptr_array_add(read, line);
    }

    /* A line that has been read often is given a second chance. */
    for (guint i = examined->len; i-- > 0;) {
        TextLine *line = examined->pdata[i];
        if (line->is_hidden || line->readings > 1)
            g_ptr_array_add(scribe->lines, g_ptr_array_steal_index(examined, i));
        line->readings = line->is_hidden ? line->readings : 0;
        line->is_open = TRUE;
    }
    for (guint i = 0; i < scribe->lines->len; i++) {
        TextLine *line = line_at(scribe, i);
        g_ptr_array_insert(read, (int)place_in_order(read, line->anchor, moment->picture), line);
    }
    g_free(g_ptr_array_steal(scribe->lines, NULL));
    g_ptr_array_extend(scribe->lines, read, NULL, NULL);
    scribe->has_changed = TRUE;
}

void scribe_init(Scribe *scribe, const Tracker *tracker)
{
    static const Duty duty = {"text reader", sizeof(Reading), RANK_BRIEF, plan, take_in, run,
                              clear};
    *scribe = (Scribe){.tracker = tracker, .lines = g_ptr_array_new_with_free_func(line_free)};
    lane_init(&scribe->lane, &duty);
}

void scribe_clear(Scribe *scribe)
{
    lane_clear(&scribe->lane);
    changes_clear(&scribe->changes);
    g_ptr_array_unref(scribe->lines);
}

void scribe_reset(Scribe *scribe)
{
    lane_reset(&scribe->lane);
    g_ptr_array_set_size(scribe->lines, 0);
    scribe->has_changed = TRUE;
}

void scribe_follow(Scribe *scribe, const Moment *moment)
{
    for (guint i = scribe->lines->len; i-- > 0;) {
        TextLine *line = line_at(scribe, i);
        const Track *track = line->carrier ? tracker_find(scribe->tracker, line->carrier) : NULL;
        OasisPoint path = track ? track->path : moment->camera->drift;
        if (line->carrier && !track) {
            line->carrier = 0;
            line->is_open = TRUE;
        } else if (path.x != line->path.x || path.y != line->path.y) {
            line->box =
                box_moved(line->box, (OasisPoint){path.x - line->path.x, path.y - line->path.y});
            scribe->has_changed = TRUE;
        }
        line->path = path;
        if (box_share_in(line->box, scribe->lane.options->roi) < 0.5f) {
            g_ptr_array_remove_index(scribe->lines, i);
            scribe->has_changed = TRUE;
        }
    }
}

GArray *scribe_lines(const Scribe *scribe)
{
    GArray *texts = text_lines_new();
    for (guint i = 0; i < scribe->lines->len; i++) {
        const TextLine *line = line_at(scribe, i);
        OasisText text = {g_strdup(ballot_winner(&line->strings)),
                          box_clipped(line->box, WHOLE_BOX), line->score};
        g_array_append_val(texts, text);
    }
    while (texts->len && (int)texts->len > scribe->lane.options->max_text_lines) {
        guint worst = 0;
        for (guint i = 1; i < texts->len; i++)
            if (g_array_index(texts, OasisText, i).score <=
                g_array_index(texts, OasisText, worst).score)
                worst = i;
        g_array_remove_index(texts, worst);
    }
    return texts;
}
