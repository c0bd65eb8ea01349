/* The command line as flags and operands. It is read with getopt_long(), since GOption would take
 * the photo after a bare `--nms` for its value. */
#pragma once

#include <oasis/oasis.h>

typedef struct {
    const char *name;
    const char *value_name; /* for the help; NULL for a boolean: `--nms` or `--nms=false` */
    const char *help;
} Flag;

typedef struct {
    gboolean takes_options;      /* the engine's options are flags too */
    const Flag *flags[9];        /* up to a NULL */
    const GPtrArray *properties; /* GParamSpecs that are flags too, or NULL */
} Syntax;

typedef struct {
    GHashTable *flags; /* name to value; the last of a name counts */
    char **operands;   /* borrowed, up to a NULL */
    int n_operands;
    OasisOptions *options;
} Arguments;

/* `argv` begins with the command's name. Every command has `--help`. */
gboolean arguments_parse(Arguments *arguments, int argc, char **argv, const Syntax *syntax,
                         GError **error);
void arguments_clear(Arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* NULL when the flag was not given. */
const char *arguments_value(const Arguments *arguments, const char *name);

gboolean arguments_is_on(const Arguments *arguments, const char *name, gboolean by_default);

/* A context for --model-dir and --threads. */
OasisContext *arguments_new_context(const Arguments *arguments, GError **error);

void print_flags(const Syntax *syntax);
