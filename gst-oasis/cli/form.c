#include "commands.h"
#include "output.h"
#include "photos.h"

int command_form(const Arguments *arguments)
{
    const char *path = arguments_value(arguments, "schema");
    gboolean explains = arguments_is_on(arguments, "explain", FALSE);
    if (!path || (!explains && !arguments->n_operands)) {
        say("usage: oasis form --schema FILE [FLAG...] PHOTO|FOLDER...");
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
