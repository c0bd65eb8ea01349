#include "flags.h"

#include <getopt.h>
#include <gst/gst.h>

/* getopt_long() returns this plus a flag's index, clear of its own '?' and ':'. */
#define FIRST_FLAG 256

#define HELP_COLUMN 29
#define HELP_WIDTH 80

static const Flag help = {"help", NULL, "Show this help"};

static void clear_flag(gpointer flag)
{
    g_free((char *)((Flag *)flag)->name);
    g_free((char *)((Flag *)flag)->help);
}

static void append_flag(GArray *all, const Flag *flag, const char *default_text)
{
    Flag copy = {
        g_strdelimit(g_strdup(flag->name), "_", '-'),
        flag->value_name,
        default_text && *default_text
            ? g_strdup_printf("%s (default: %s)", flag->help, default_text)
            : g_strdup(flag->help),
    };
    g_array_append_val(all, copy);
}

static gboolean has_flag(const GArray *all, const char *name)
{
    for (guint i = 0; i < all->len; i++)
        if (g_str_equal(g_array_index(all, Flag, i).name, name))
            return TRUE;
    return FALSE;
}

static void append_property(GArray *all, GParamSpec *spec)
{
    const GValue *usual = g_param_spec_get_default_value(spec);
    g_autoptr(GString) text = g_string_new(g_param_spec_get_blurb(spec));
    g_autofree char *default_text = NULL;
    const char *value_name = "N";

    if (G_IS_PARAM_SPEC_ENUM(spec)) {
        GEnumClass *choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
        for (guint i = 0; i < choices->n_values; i++)
            g_string_append_printf(text, "%s%s", i ? ", " : ": ", choices->values[i].value_nick);
        default_text = g_strdup(g_enum_get_value(choices, g_value_get_enum(usual))->value_nick);
        value_name = "WORD";
    } else if (G_VALUE_HOLDS_STRING(usual)) {
        default_text = g_value_dup_string(usual);
        value_name = g_str_has_suffix(spec->name, "-file") ? "FILE" : "TEXT";
    } else {
        default_text = gst_value_serialize(usual);
        value_name = G_VALUE_HOLDS_BOOLEAN(usual) ? NULL : value_name;
    }
    append_flag(all, &(Flag){spec->name, value_name, text->str}, default_text);
}

/* The command's own flags, then one for each of the engine's options, and each other property. */
static GArray *list_flags(const Syntax *syntax)
{
    static const char *const value_names[] = {
        [OASIS_OPTION_INTEGER] = "N",
        [OASIS_OPTION_NUMBER] = "X",
        [OASIS_OPTION_STRING] = "WORD",
        [OASIS_OPTION_LIST] = "A,B,...",
    };
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Flag));
    g_array_set_clear_func(all, clear_flag);

    for (const Flag *const *flag = syntax->flags; *flag; flag++)
        append_flag(all, *flag, NULL);
    for (guint i = 0; syntax->takes_options && oasis_option_spec(i); i++) {
        const OasisOptionSpec *spec = oasis_option_spec(i);
        append_flag(all, &(Flag){spec->name, value_names[spec->kind], spec->help},
                    spec->default_text);
    }
    for (guint i = 0; syntax->properties && i < syntax->properties->len; i++) {
        GParamSpec *spec = syntax->properties->pdata[i];
        if (!has_flag(all, spec->name))
            append_property(all, spec);
    }
    append_flag(all, &help, NULL);
    return all;
}

/* The engine words the refusal where it can, since it names the nearest option. */
static gboolean refuse_unknown(const char *word, const Syntax *syntax, GError **error)
{
    g_autofree char *flag =
        optopt ? g_strdup_printf("-%c", optopt) : g_strndup(word, strcspn(word, "="));
    g_autoptr(OasisOptions) trial = oasis_options_new(NULL, NULL);
    if (syntax->takes_options && !optopt && !oasis_options_set(trial, flag + 2, NULL, error))
        return FALSE;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION, "unknown flag %s%s", flag,
                strchr(flag, '_') ? "; flags have hyphens for underscores" : "");
    return FALSE;
}

static gboolean read_words(Arguments *arguments, int argc, char **argv, const Syntax *syntax,
                           GError **error)
{
    g_autoptr(GArray) flags = list_flags(syntax);
    g_autofree struct option *table = g_new0(struct option, flags->len + 1);
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = &g_array_index(flags, Flag, i);
        int value = flag->value_name ? required_argument : optional_argument;
        table[i] = (struct option){flag->name, value, NULL, FIRST_FLAG + (int)i};
    }

    for (int found; (found = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (found == '?')
            return refuse_unknown(argv[optind - 1], syntax, error);
        if (found == ':') {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s needs a value",
                        argv[optind - 1]);
            return FALSE;
        }
        const char *name = found == 'h' ? help.name : table[found - FIRST_FLAG].name;
        g_assert(name);
        /* getopt takes abbreviations, so --password SECRET would name a file, and be printed. */
        const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
        int length = (int)strcspn(word, "=");
        if (found != 'h' && length != 2 + (int)strlen(name)) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION,
                        "unknown flag %.*s; the nearest is --%s", length, word, name);
            return FALSE;
        }
        g_hash_table_insert(arguments->flags, g_strdup(name), optarg ? optarg : "true");
    }
    arguments->operands = argv + optind;
    arguments->n_operands = argc - optind;
    return TRUE;
}

/* Flags override --options, wherever they stand. */
static gboolean build_options(Arguments *arguments, GError **error)
{
    arguments->options = oasis_options_new(arguments_value(arguments, "options"), error);

    for (guint i = 0; arguments->options && oasis_option_spec(i); i++) {
        g_autofree char *name = g_strdelimit(g_strdup(oasis_option_spec(i)->name), "_", '-');
        const char *text = arguments_value(arguments, name);
        if (text && !oasis_options_set(arguments->options, name, text, error))
            return FALSE;
    }
    return arguments->options != NULL;
}

gboolean arguments_parse(Arguments *arguments, int argc, char **argv, const Syntax *syntax,
                         GError **error)
{
    *arguments = (Arguments){.flags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return read_words(arguments, argc, argv, syntax, error) && build_options(arguments, error);
}

void arguments_clear(Arguments *arguments)
{
    g_clear_pointer(&arguments->flags, g_hash_table_unref);
    g_clear_pointer(&arguments->options, oasis_options_free);
}

const char *arguments_value(const Arguments *arguments, const char *name)
{
    return g_hash_table_lookup(arguments->flags, name);
}

gboolean arguments_is_on(const Arguments *arguments, const char *name, gboolean by_default)
{
    const char *text = arguments_value(arguments, name);
    static const char *const off[] = {"false", "no", "off", "0", NULL};
    return text ? !g_strv_contains(off, text) : by_default;
}

OasisContext *arguments_new_context(const Arguments *arguments, GError **error)
{
    const char *text = arguments_value(arguments, "threads");
    gint64 threads = 0;
    if (text && !g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &threads, NULL)) {
        g_set_error(error, OASIS_ERROR, OASIS_ERROR_OPTIONS,
                    "invalid options: threads must be a whole number, not \"%s\"", text);
        return NULL;
    }
    return oasis_context_new(arguments_value(arguments, "model-dir"), (int)threads, error);
}

static void print_wrapped(const char *text, gsize column)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (column + 1 + strlen(*word) > HELP_WIDTH) {
            column = HELP_COLUMN - 1;
            g_print("\n%*s", (int)column, "");
        }
        g_print(" %s", *word);
        column += 1 + strlen(*word);
    }
    g_print("\n");
}

void print_flags(const Syntax *syntax)
{
    g_autoptr(GArray) flags = list_flags(syntax);
    for (guint i = 0; i < flags->len; i++) {
        const Flag *flag = &g_array_index(flags, Flag, i);
        g_autofree char *form = g_strjoin(" ", flag->name, flag->value_name, NULL);
        g_print("  --%-*s", HELP_COLUMN - 5, form);
        print_wrapped(flag->help, MAX(HELP_COLUMN - 1, 4 + strlen(form)));
    }
}
