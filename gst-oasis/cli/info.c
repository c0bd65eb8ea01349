#include "commands.h"
#include "output.h"

int command_info(const Arguments *arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OasisContext) context = arguments_new_context(arguments, &error);
    if (!context)
        return fail(error);

    const OasisContextInfo *info = oasis_context_info(context);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "version: %s\ncpu path: %s\nthreads: %d\nmodel folder: %s", OASIS_VERSION,
                    info->cpu_path, info->threads, info->model_dir);

    for (guint i = 0; oasis_model_source(i); i++) {
        const OasisModelSource *source = oasis_model_source(i);
        g_autoptr(GError) fault = NULL;
        gboolean ready = oasis_model_check(context, source, &fault);
        g_string_append_printf(text, "\nmodel %s (%s at %.7s): %s", source->name,
                               source->repository, source->revision,
                               ready ? "ready" : fault->message);
    }
    return print_line(text->str, &error) ? EXIT_SUCCESS : fail(error);
}
