/* `oasis watch --draw`. It has a pipeline of its own, so that it can finish its file however the
 * input ends. */
#pragma once

#include <gst/gst.h>

typedef struct Recorder Recorder;

/* `input` is the file that is being read, or NULL. */
Recorder *recorder_new(const char *path, char *input, GError **error);

/* Takes each frame from the first with results, and blocks while the encoder is behind.
 * recorder_finish() gives the cause of a failure. */
gboolean recorder_add(Recorder *recorder, GstBuffer *buffer, GstCaps *caps);

/* Saves the frames so far. Without any, it saves nothing. */
gboolean recorder_finish(Recorder *recorder, GError **error);

void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)
