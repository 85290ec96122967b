#include "report/csv.h"

#include <string.h>

void csv_append_text(GString *out, const char *text)
{
    gboolean needs_quotes = strpbrk(text, ",;\"\n\r\t") != NULL;
    if (needs_quotes)
        g_string_append_c(out, '"');
    if (*text != '\0' && strchr("=+-@\t\r", *text) != NULL)
        g_string_append_c(out, '\'');
    for (; *text != '\0'; text++) {
        gboolean steers_terminal = g_ascii_iscntrl(*text) && strchr("\n\r\t", *text) == NULL;
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, steers_terminal ? '?' : *text);
    }
    if (needs_quotes)
        g_string_append_c(out, '"');
}
