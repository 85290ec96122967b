#include "report/csv.h"

#include <gpusim/core.h>
#include <string.h>

void csv_append_text(GString *out, const char *text)
{
    gboolean needs_quotes = strpbrk(text, ",;\"\n\r\t") != NULL;
    if (needs_quotes)
        g_string_append_c(out, '"');
    if (*text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        g_string_append_c(out, '\'');
    while (*text != '\0') {
        gsize control =
            g_ascii_isprint(*text) || *text == '\n' || *text == '\t' ? 0 : gpusim_control_length(text);
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, control > 0 ? '?' : *text);
        text += MAX(1, control);
    }
    if (needs_quotes)
        g_string_append_c(out, '"');
}
