#include "json/writing.h"

#include "ops/box.h"

void json_write_string(GString *json, const char *value)
{
    g_string_append_c(json, '"');
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            g_string_append_c(json, '\\');
        if (g_ascii_iscntrl(*value))
            g_string_append_printf(json, "\\u%04x", *value);
        else
            g_string_append_c(json, *value);
    }
    g_string_append_c(json, '"');
}

void json_write_box(GString *json, OasisBox box)
{
    UnitBox units = box_to_units(box);
    g_string_append_printf(json, "[%d,%d,%d,%d]", units.left, units.top, units.right, units.bottom);
}

void json_write_share(GString *json, float share)
{
    int thousandths = to_units(share, 0, UNITS);
    g_string_append_printf(json, "%d.%03d", thousandths / UNITS, thousandths % UNITS);
}
