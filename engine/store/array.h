/* How both file formats describe an array: {"dtype", "shape", "data_offsets"}. Little-endian. */
#pragma once

#include <json-glib/json-glib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define MAX_RANK 4
#define MAX_ARRAY_SIZE (1 << 30)
#define MAX_INDEX_SIZE (16 << 20)

typedef enum {
    ARRAY_F32,
    ARRAY_I32,
    ARRAY_I8,
    ARRAY_U8,
    ARRAY_BF16
} ArrayType;

typedef struct {
    ArrayType type;
    int rank;
    int dims[MAX_RANK];
} Shape;

#define SHAPE(type, ...) ((Shape){type, G_N_ELEMENTS(((int[]){__VA_ARGS__})), {__VA_ARGS__}})

gsize shape_count(const Shape *shape);
gsize shape_size(const Shape *shape); /* bytes */

typedef struct {
    Shape shape;
    gsize start, length; /* within the file's data */
} ArrayEntry;

/* Finds `name` in `index`. Errors name `file`. The entry lies within `data_size`. */
gboolean array_entry_find(JsonObject *index, const char *name, gsize data_size, const char *file,
                          ArrayEntry *entry, GError **error);

JsonObject *array_entry_to_json(const ArrayEntry *entry);

/* Whether `actual` is `wanted`, in which a dimension of 0 stands for any. */
gboolean shape_check(const Shape *actual, const Shape *wanted, const char *name, const char *file,
                     GError **error);
