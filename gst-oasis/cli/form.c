#include "commands.h"
#include "output.h"
#include "photos.h"

int command_form(const Arguments *arguments)
{
    const char *path = arguments_value(arguments, "schema");
    const char *explain = arguments_value(arguments, "explain");
    gboolean explains = explain && !g_str_equal(explain, "false");
    if (!path || (!explains && !arguments->n_operands)) {
        say("usage: oasis form --schema FILE [FLAG...] PHOTO...");
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisForm) form = oasis_form_read(path, arguments->options, &error);
    if (!form)
        return fail(error);
    if (!explains)
        return analyse_photos(arguments, form);
    g_autofree char *plan = oasis_form_explain(form);
    return print_line(plan, &error) ? EXIT_SUCCESS : fail(error);
}
