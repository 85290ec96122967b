#include "report/csv.h"

#include <string.h>

void csv_append_text(GString *out, const char *text)
{
    gboolean is_formula = *text != '\0' && strchr("=+-@\t\r", *text) != NULL;
    gboolean needs_quotes = strpbrk(text, ",;\"\n\r\t") != NULL;
    if (!is_formula && !needs_quotes) {
        g_string_append(out, text);
        return;
    }
    g_string_append(out, needs_quotes ? "\"" : "");
    g_string_append(out, is_formula ? "'" : "");
    for (; *text != '\0'; text++)
        g_string_append_c(*text == '"' ? g_string_append_c(out, '"') : out, *text);
    g_string_append(out, needs_quotes ? "\"" : "");
}
