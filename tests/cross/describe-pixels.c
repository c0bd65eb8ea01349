/* describe-pixels WIDTH HEIGHT OPTIONS < RGB: prints the CPU path, and then the record. */
#include <oasis/oasis.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 4);
    int width = (int)g_ascii_strtoll(argv[1], nullptr, 10);
    int height = (int)g_ascii_strtoll(argv[2], nullptr, 10);
    g_autofree guint8 *pixels = g_malloc((gsize)3 * width * height);
    gsize rows = fread(pixels, 3 * width, height, stdin);
    g_assert_cmpint(rows, ==, height);

    g_autoptr(GError) error = nullptr;
    g_autoptr(OasisOptions) options = oasis_options_new(argv[3], &error);
    g_assert_no_error(error);
    g_autoptr(OasisContext) context = oasis_context_new(nullptr, 0, &error);
    g_assert_no_error(error);
    OasisPicture picture = {OASIS_FORMAT_RGB, width, height, {pixels}, {3 * width}};
    g_autoptr(OasisRecord) record = oasis_describe(context, &picture, options, nullptr, &error);
    g_assert_no_error(error);
    printf("%s\n%s\n", oasis_context_info(context)->cpu_path, oasis_record_json(record));
    return 0;
}
