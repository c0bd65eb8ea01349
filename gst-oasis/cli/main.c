#include "commands.h"
#include "output.h"
#include "properties.h"

#include <locale.h>
#include <signal.h>

static const Flag model_dir = {"model-dir", "FOLDER", "Where the packed models are"};
static const Flag threads = {"threads", "N", "Threads for analysis"};
static const Flag from = {"from", "FOLDER", "Take the published files from here, not the hub"};
static const Flag options = {"options", "JSON", "Options as an object; flags override it"};
static const Flag names = {"names", NULL, "Put the photo's path on each line, as for a folder"};
static const Flag location = {"location", "FILE", "Also append the lines to this file"};
static const Flag schema = {"schema", "FILE", "The form to fill in"};
static const Flag explain = {"explain", NULL, "Only print how each field would be answered"};
static const Flag draw_photos = {
    "draw", "OUT", "Save the photo with its results drawn on it; OUT is a folder for several"};
static const Flag draw_video = {"draw", "FILE", "Save the video with its results drawn on it"};

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    int (*run)(const Arguments *arguments);
    int min_operands, max_operands;
    Syntax syntax;
    const char *examples;
    gboolean runs_elements; /* whose properties are flags too */
} Command;

/* clang-format off */
static const Command commands[] = {
    {"fetch", "[MODEL...]", "Get the models, or those named, and pack them", command_fetch,
     0, G_MAXINT, {FALSE, {&from, &model_dir}},
     "  oasis fetch\n"
     "  oasis fetch detector --from /media/stick/models\n"},
    {"describe", "PHOTO|FOLDER...", "Print one JSON record a photo", command_describe, 1, G_MAXINT,
     {TRUE, {&options, &model_dir, &threads, &draw_photos, &names}},
     "  oasis describe photo.jpg\n"
     "  oasis describe photo.jpg --sections objects --conf 0.5 --draw drawn.jpg\n"
     "  oasis describe holiday --sections objects,text > holiday.jsonl\n"},
    {"form", "PHOTO|FOLDER...", "Print the answers to a form, one line a photo", command_form,
     0, G_MAXINT, {TRUE, {&schema, &explain, &options, &model_dir, &threads, &draw_photos, &names}},
     "  oasis form --schema gate.json photo.jpg\n"
     "  oasis form --schema gate.json --explain\n"},
    {"watch", "FILE|URI|CAMERA", "Print one JSON line a frame of video", command_watch, 1, 1,
     {TRUE, {&options, &model_dir, &threads, &location, &draw_video, &schema}},
     "  oasis watch clip.mp4 --sections objects --draw drawn.mp4\n"
     "  oasis watch /dev/video0 --classes person\n"
     "  oasis watch rtsp://admin@192.0.2.7/stream --password-file secret --wait\n"
     "  oasis watch rtsp://192.0.2.7/stream --source-id gate --mqtt mqtt://192.0.2.2\n", TRUE},
    {"info", "", "Show the models, the CPU path and the threads", command_info, 0, 0,
     {FALSE, {&model_dir, &threads}}, "  oasis info\n"},
};
/* clang-format on */

static void print_commands(void (*print)(const char *format, ...))
{
    print("Usage: oasis COMMAND [FLAG...]\n\n");
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        print("  %-9s %-16s %s\n", commands[i].name, commands[i].operands, commands[i].summary);
    print("\nTo begin:\n  oasis fetch\n  oasis describe photo.jpg\n\n"
          "`oasis COMMAND --help` gives a command's flags and examples.\n");
}

static int run(const Command *command, int argc, char **argv)
{
    g_auto(Arguments) arguments = {0};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) properties = command->runs_elements ? list_properties(&error) : NULL;
    Syntax syntax = command->syntax;
    syntax.properties = properties;
    if (error || !arguments_parse(&arguments, argc, argv, &syntax, &error))
        return fail(error);

    g_autofree char *usage =
        g_strchomp(g_strdup_printf("oasis %s [FLAG...] %s", command->name, command->operands));
    if (arguments_value(&arguments, "help")) {
        g_print("Usage: %s\n%s.\n\n", usage, command->summary);
        print_flags(&syntax);
        g_print("\nExamples:\n%s", command->examples);
        return EXIT_SUCCESS;
    }
    if (arguments.n_operands < command->min_operands ||
        arguments.n_operands > command->max_operands) {
        say("usage: %s\n`oasis %s --help` has examples.", usage, command->name);
        return EXIT_USAGE;
    }
    return command->run(&arguments);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    signal(SIGPIPE, SIG_IGN); /* print_line() sees a closed pipe, and the command winds down */

    const char *name = argc > 1 ? argv[1] : "";
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return run(&commands[i], argc - 1, argv + 1);

    if (g_str_equal(name, "--version")) {
        g_print("oasis %s\n", OASIS_VERSION);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
        print_commands(g_print);
        return EXIT_SUCCESS;
    }
    if (*name)
        say("unknown command: %s", name);
    print_commands(g_printerr);
    return EXIT_USAGE;
}
