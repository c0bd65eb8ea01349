#pragma once

#include <glib.h>

#define MAX_NAME 128

/* A formatted name of an array or a layer, which lives until the end of the enclosing block. */
#define NAME(...) format_name((char[MAX_NAME]){0}, __VA_ARGS__)

G_GNUC_PRINTF(2, 3) static inline const char *format_name(char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(name, MAX_NAME, format, arguments);
    va_end(arguments);
    return name;
}
