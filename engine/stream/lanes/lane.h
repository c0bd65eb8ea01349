/* One model's work on a stream. A lane has at most one errand out. In live mode the errand has its
 * own copy of the pixels, and its result is taken in at a later frame. */
#pragma once

#include "record/describe.h"
#include "runtime/executor.h"
#include "stream/picture/camera.h"

/* What the streams of a context share. Only errands touch the models. */
typedef struct {
    Executor *executor;
    const Kernels *kernels;
    Models *models;
} Engine;

/* The frame in hand. */
typedef struct {
    const Engine *engine;
    gboolean is_live, reuses;
    double least_gap; /* seconds between a lane's errands */
    const OasisPicture *picture;
    guint64 pts;
    double time, step;
    const Thumbnail *thumbnail;
    const Camera *camera;
    GCancellable *cancellable;
    OasisPicture *copy; /* made when an errand first needs it */
} Moment;

typedef struct Duty Duty;

/* The first member of each duty's own errand. */
typedef struct {
    const Duty *duty;
    OasisOptions *options; /* a copy of the lane's, which `plan` may change */
    double slack;          /* seconds that it can wait for others */
    Rank rank;             /* the duty's, unless `plan` raises it */
    gboolean is_fresh;     /* the first since the lane was reset */
    double time;
    guint64 pts;

    const OasisPicture *picture;
    OasisPicture *copy;
    const Kernels *kernels;
    Models *models;
    GCancellable *cancellable;
    GError *error;
    double seconds;
    int is_done; /* atomic */
} Errand;

struct Duty {
    const char *name;
    gsize errand_size;
    Rank rank;

    /* On the stream's thread. `plan` returns lane_errand(), filled in, or NULL if none is due. */
    Errand *(*plan)(gpointer owner, const Moment *moment);
    void (*take_in)(gpointer owner, Errand *errand, const Moment *moment);

    /* On the executor's. Either thread may call `clear`. */
    gboolean (*run)(Errand *errand, const Compute *compute, GError **error);
    void (*clear)(Errand *errand);
};

/* The first member of its owner. */
typedef struct {
    const Duty *duty;
    OasisOptions *options; /* NULL if the lane is not in use */
    Errand *pending;
    gboolean is_stale; /* since a cut: the next errand must start afresh */
    gboolean is_ready; /* it has results from since then */
    double sent_at;

    /* Of the results in hand. */
    double seen_at;
    guint64 seen_pts;
    guint64 runs;
    double seconds;
} Lane;

void lane_init(Lane *lane, const Duty *duty);
void lane_clear(Lane *lane);

/* Copies `options`, which may be NULL. */
void lane_configure(Lane *lane, const OasisOptions *options);

/* Abandons the errand that is out, without waiting for it. */
void lane_reset(Lane *lane);

Errand *lane_errand(const Lane *lane, const Moment *moment);

/* Takes in the errand that is out, if it is done. */
gboolean lane_collect(Lane *lane, const Moment *moment, GError **error);

/* Sends an errand if one is due. Unless the stream is live, it then waits and takes it in. */
gboolean lane_dispatch(Lane *lane, Moment *moment, GError **error);

/* Of the frame that its results are from. */
static inline guint64 lane_pts(const Lane *lane)
{
    return lane->is_ready ? lane->seen_pts : OASIS_NO_TIME;
}

static inline gboolean lane_is_waiting(const Lane *lane)
{
    return lane->options && !lane->is_ready;
}

/* Whether everything must be looked at again, whatever has changed. */
static inline gboolean lane_starts_over(const Lane *lane, const Moment *moment)
{
    return lane->is_stale || !moment->reuses;
}

/* Timestamps are rounded, so that three frames of a tenth of a second may fall short of 0.3. */
static inline gboolean has_elapsed(double seconds, double since, double now)
{
    return now - since >= seconds - 1e-3;
}
