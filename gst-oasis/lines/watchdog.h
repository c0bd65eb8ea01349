/* Says so when a live source falls silent, so that a dead camera does not look like a quiet one. */
#pragma once

#include "lines/frame-line.h"
#include "lines/outlets.h"

typedef struct GstOasisWatchdog GstOasisWatchdog;

/* It borrows both. */
GstOasisWatchdog *gst_oasis_watchdog_new(GstElement *element, GstOasisOutlets *outlets);
void gst_oasis_watchdog_free(GstOasisWatchdog *watchdog);

/* When the element starts, with its source and run; and each time that it goes to PLAYING. */
void gst_oasis_watchdog_start(GstOasisWatchdog *watchdog, const GstOasisFrameLine *line);
gboolean gst_oasis_watchdog_resume(GstOasisWatchdog *watchdog, GError **error);

/* After each frame of a live source. */
gboolean gst_oasis_watchdog_feed(GstOasisWatchdog *watchdog, const GstOasisFrameLine *line,
                                 GError **error);

/* Until the next frame, silence is no fault: one is in hand, or the video has ended. Returns
 * whether the source has been reported offline since the last frame. */
gboolean gst_oasis_watchdog_rest(GstOasisWatchdog *watchdog);

/* Waits for its thread. */
void gst_oasis_watchdog_stop(GstOasisWatchdog *watchdog);
