/* One engine context for all the elements of a process that ask for the same models and threads,
 * so that they share weights and take turns on the cores. */
#pragma once

#include <oasis/oasis.h>

OasisContext *gst_oasis_context_acquire(const char *model_dir, int threads, GError **error);

/* The last release frees the weights. */
void gst_oasis_context_release(OasisContext *context);
