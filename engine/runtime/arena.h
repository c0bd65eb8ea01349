/* One block of memory, handed out in order and given back all at once. */
#pragma once

#include <glib.h>

#define CACHE_LINE 64
#define DIVIDE_UP(value, unit) (((value) + (unit) - 1) / (unit))
#define ROUND_UP(value, unit) (DIVIDE_UP(value, unit) * (unit))

/* Starts zeroed. */
typedef struct {
    guint8 *data;
    gsize capacity, used;
} Arena;

/* Takes all that a job needs with arena_take(). */
typedef void (*ArenaLayout)(Arena *arena, gpointer data);

/* Runs `layout` and, if the arena was too small, grows it and runs it again. Earlier contents are
 * void. The arena never shrinks, so a job that repeats allocates nothing. */
gboolean arena_lay_out(Arena *arena, ArenaLayout layout, gpointer data, GError **error);

/* Aligned to a cache line. A layout must not touch the memory: it is NULL when it does not fit. */
gpointer arena_take(Arena *arena, gsize size);

void arena_clear(Arena *arena);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)
