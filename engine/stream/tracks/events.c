#include "stream/tracks/events.h"

/* An object has changed sides only once it is this far over, so that one that stands on an edge
 * gives no run of events. */
#define MARGIN_BY_SIDE 0.08f
#define LEAST_MARGIN 0.004f
#define MOST_MARGIN 0.02f

typedef struct {
    int side;        /* 1 or -1, as zone_depth(); 0 until it is clearly on one */
    OasisPoint foot; /* where it last was so */
} Standing;

/* What has been reported of a track. */
typedef struct Presence {
    Gait gait;
    Standing zones[];
} Presence;

static Presence *presence_new(const GArray *zones)
{
    return g_malloc0(sizeof(Presence) + zones->len * sizeof(Standing));
}

static void add(GArray *events, const Track *track, const char *action, const Zone *zone,
                const char *direction)
{
    OasisEvent event = {.action = action,
                        .track = track->number,
                        .name = track->label,
                        .zone = zone ? zone->name : NULL,
                        .direction = direction};
    g_array_append_val(events, event);
}

static OasisPoint foot_of(OasisBox box, const OasisPicture *picture)
{
    OasisBox upright = picture_box_to_upright(picture, box);
    float middle = box_centre(upright).x;
    return box_centre(
        picture_box_to_stored(picture, (OasisBox){middle, upright.bottom, middle, upright.bottom}));
}

static void note_zones(Track *track, const GArray *zones, OasisPoint foot, GArray *events)
{
    float margin = CLAMP(MARGIN_BY_SIDE * sqrtf(box_area(track->box)), LEAST_MARGIN, MOST_MARGIN);
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        Standing *standing = &track->presence->zones[i];
        float depth = zone_depth(zone, foot);
        int side = depth > 0 ? 1 : -1;
        if (fabsf(depth) < margin)
            continue;
        if (zone->n_points > 2 && (side > 0) != (standing->side > 0))
            add(events, track, side > 0 ? "enters" : "exits", zone, NULL);
        if (zone->n_points == 2 && side == -standing->side &&
            zone_is_crossed(zone, standing->foot, foot))
            add(events, track, "crosses", zone, side > 0 ? "left" : "right");
        *standing = (Standing){side, foot};
    }
}

static void note_end(const Track *track, const GArray *zones, GArray *events)
{
    for (guint i = 0; i < zones->len; i++) {
        const Zone *zone = &g_array_index(zones, Zone, i);
        if (zone->n_points > 2 && track->presence->zones[i].side > 0)
            add(events, track, "exits", zone, NULL);
    }
    add(events, track, "leaves", NULL, NULL);
}

static void note_doings(Track *track, const GArray *zones, OasisPoint foot, GArray *events)
{
    if (!track->presence) {
        track->presence = presence_new(zones);
        add(events, track, "appears", NULL, NULL);
    }
    if (track->presence->gait != track->gait && track->presence->gait != GAIT_UNKNOWN)
        add(events, track, track->gait == GAIT_STILL ? "stops" : "moves", NULL, NULL);
    track->presence->gait = track->gait;
    note_zones(track, zones, foot, events);
}

void track_events_find(Tracker *tracker, const GArray *zones, const OasisPicture *picture,
                       OasisBox bounds, GArray *events)
{
    for (guint i = 0; i < tracker->tracks->len; i++) {
        Track *track = tracker_at(tracker, i);
        if (track->has_ended && track->presence)
            note_end(track, zones, events);
        /* A place that is only guessed must not be counted as a crossing. */
        else if (track->label && tracker_shows(track, bounds) &&
                 (!track->misses || !track->presence))
            note_doings(track, zones, foot_of(box_clipped(track->box, bounds), picture), events);
    }
}

void track_events_replace_zones(Tracker *tracker, const GArray *before, const GArray *zones)
{
    for (guint t = 0; t < tracker->tracks->len; t++) {
        Track *track = tracker_at(tracker, t);
        if (!track->presence)
            continue;
        g_autofree Presence *old = track->presence;
        track->presence = presence_new(zones);
        track->presence->gait = old->gait;
        for (guint i = 0; i < zones->len; i++)
            for (guint j = 0; j < before->len; j++)
                if (zone_equal(&g_array_index(zones, Zone, i), &g_array_index(before, Zone, j)))
                    track->presence->zones[i] = old->zones[j];
    }
}
