/* The text is options as JSON. The rest is a flag, as NAME=VALUE. */
#include "record/options.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Parts) parts = parts_of(data, size);
    GError *error = nullptr;
    g_autoptr(OasisOptions) read = oasis_options_new(parts.text, &error);
    assert_outcome(read, &error);

    g_autoptr(OasisOptions) before = oasis_options_copy(read), after = oasis_options_copy(read);
    g_autofree char *flag = g_strndup((const char *)parts.rest, parts.rest_size);
    char *value = strchr(flag, '=');
    if (value)
        *value++ = '\0';
    if (!assert_outcome(oasis_options_set(after, flag, value, &error), &error))
        g_assert_true(options_equal(before, after));
    return 0;
}
