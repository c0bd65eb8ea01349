#include "runtime/arena.h"

#include "runtime/error.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

/* Under AddressSanitizer the gap after each piece catches overruns. */
#define GAP CACHE_LINE
#define HUGE_PAGE ((gsize)2 << 20)

gboolean arena_lay_out(Arena *arena, ArenaLayout layout, gpointer data, GError **error)
{
    ASAN_POISON_MEMORY_REGION(arena->data, arena->capacity);
    arena->used = 0;
    layout(arena, data);
    if (arena->used <= arena->capacity)
        return TRUE;

    gsize size = ROUND_UP(arena->used, HUGE_PAGE);
    arena_clear(arena);
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return error_no_memory(error, size);
    madvise(block, size, MADV_HUGEPAGE); /* a hint: fewer faults and TLB misses */
    *arena = (Arena){block, size};
    ASAN_POISON_MEMORY_REGION(arena->data, arena->capacity);
    layout(arena, data);
    return TRUE;
}

gpointer arena_take(Arena *arena, gsize size)
{
    gsize start = arena->used;
    arena->used += ROUND_UP(size, CACHE_LINE) + GAP;
    if (arena->used > arena->capacity)
        return NULL;
    ASAN_UNPOISON_MEMORY_REGION(arena->data + start, size);
    return arena->data + start;
}

void arena_clear(Arena *arena)
{
    if (arena->data) {
        ASAN_UNPOISON_MEMORY_REGION(arena->data, arena->capacity);
        munmap(arena->data, arena->capacity);
    }
    *arena = (Arena){0};
}
