#include "fuzz.h"

#include <oasis/oasis.h>
#include <sys/mman.h>
#include <unistd.h>

Parts parts_of(const guint8 *data, gsize size)
{
    gsize length = strnlen((const char *)data, size), used = MIN(length + 1, size);
    return (Parts){g_strndup((const char *)data, length), data + used, size - used};
}

void parts_clear(Parts *parts)
{
    g_free(parts->text);
}

static void append(int file, gconstpointer bytes, gsize size)
{
    g_assert_cmpint(write(file, bytes, size), ==, size);
}

const char *file_of(gconstpointer head, gsize head_size, const Parts *parts)
{
    static int file = -1;
    static char path[32];
    if (file >= 0)
        close(file);
    file = memfd_create("input", 0);
    append(file, head, head_size);
    append(file, parts->text, strlen(parts->text));
    append(file, parts->rest, parts->rest_size);
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

bool assert_outcome(bool succeeded, GError **error)
{
    g_assert_true(succeeded == !*error);
    if (*error) {
        g_assert_true((*error)->domain == OASIS_ERROR);
        g_assert_true(g_utf8_validate((*error)->message, -1, nullptr));
    }
    g_clear_error(error);
    return succeeded;
}
