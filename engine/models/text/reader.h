/* Reads lines of text. Their strips go through the network side by side, as they did in training.
 */
#pragma once

#include "models/text/choice.h"
#include "models/text/network.h"
#include "models/text/strip.h"

typedef struct Reader Reader;

typedef struct {
    Cut cuts[MAX_CUTS];
    int n_cuts;
    Reading *reading; /* where the answer goes */
} Request;

Reader *reader_new(const Kernels *kernels, GError **error);
void reader_free(Reader *reader);

const Alphabet *reader_alphabet(const Reader *reader);

gboolean reader_run(Reader *reader, const Compute *compute, const Pyramid *pyramid,
                    const Keywords *keywords, const Request *requests, int count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)
