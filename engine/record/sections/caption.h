/* The language model's caption, in English, cut back to what the other models bear out. */
#pragma once

#include "models/vlm/vlm.h"
#include "record/study.h"

/* Empty when nothing is left of it. */
char *caption_write(const Study *study, Vlm *vlm, const Compute *compute, GError **error);

/* The first sentence of `draft`, closed before anything that `study` does not bear out, before a
 * loop, and before a phrase that was cut short. */
char *caption_edit(const Study *study, const char *draft);
