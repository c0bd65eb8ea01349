/* One video: the order in which each frame goes through the lanes. */
#pragma once

#include "stream/chronicle.h"
#include "stream/office.h"

typedef struct {
    int width, height;
    OasisOrientation orientation;
} FrameShape;

typedef struct {
    Engine engine;
    OasisOptions *options;
    GArray *zones;
    Moment moment;
    Thumbnail thumbnail;
    Arena scratch;
    Camera camera;
    FrameShape shape; /* of the last frame */

    Spotter spotter;
    Scribe scribe;
    Narrator narrator; /* these two make records, */
    Chronicle chronicle;
    Office *office; /* and this, if there is a form, answers */

    gboolean is_interrupted;
    OasisReport report;
    OasisStreamStats stats;
} Stream;

/* It must not be moved afterwards. `form` may be NULL. */
void stream_init(Stream *stream, const Engine *engine, OasisForm *form);
void stream_clear(Stream *stream);

/* The models must be loaded. It takes over `zones`; NULL keeps the old ones. */
void stream_configure(Stream *stream, const OasisOptions *options,
                      const OasisStreamSettings *settings, GArray *zones);

/* Sets the report, whose record or new answers are short of their JSON. */
gboolean stream_push(Stream *stream, const OasisPicture *picture, guint64 pts,
                     const Evidence *earlier, GCancellable *cancellable, GError **error);

void stream_interrupt(Stream *stream);
