/* A .oasis file is this header, a JSON index, and the arrays. docs/models.md describes it. */
#pragma once

#include <glib.h>

#define MODEL_MAGIC "OASIS\r\n\x1a"
#define MODEL_VERSION 1

typedef struct {
    [[gnu::nonstring]] char magic[8];
    guint32 version;
    guint32 index_crc32;
    guint64 index_size, data_size;
} ModelHeader;
