/* Pages as Markdown. */
#include "console/terminal.h"
#include "report/style.h"

#include <string.h>

static void put(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *safe = printable(text);
    g_string_append(out, before);
    for (const char *at = safe; *at != '\0'; at++) {
        if (strchr("<>&", *at) != NULL)
            g_string_append(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            g_string_append_c(strchr("\\`*_[]|~#!@$", *at) != NULL ? g_string_append_c(out, '\\') : out, *at);
    }
    g_string_append(out, after);
}

static void put_fact(GString *out, const char *label, const char *text)
{
    if (*label != '\0')
        put(out, "- **", label, "**: ");
    put(out, *label != '\0' ? "" : "  - ", text, "\n");
}

static void put_paragraph(GString *out, const char *text, gboolean is_alert)
{
    put(out, is_alert ? "**" : "", text, is_alert ? "**\n" : "\n");
}

static void put_list(GString *out, const char *title, const char *const *items, gsize count)
{
    put(out, "**", title, "**\n\n");
    for (gsize i = 0; i < count; i++)
        put(out, "- ", items[i], "\n");
}

static void put_table(GString *out, const char *const *cells, guint count, guint columns)
{
    for (guint i = 0; i < count; i++) {
        put(out, "| ", cells[i], (i + 1) % columns == 0 ? " |\n" : " ");
        for (guint column = 0; i + 1 == columns && column <= columns; column++)
            g_string_append(out, column == 0 ? "|---" : column < columns ? "|--:" : "|\n");
    }
}

const Style markdown_style = {"\n", put_fact, put_paragraph, put_list, put_table};
