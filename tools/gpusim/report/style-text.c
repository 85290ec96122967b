/* Pages as aligned text, in colour on a terminal. */
#include "console/terminal.h"
#include "report/style.h"

#include <string.h>

enum {
    LABEL_WIDTH = 10
};

#define BOLD "\033[1m"
#define RED "\033[1;31m"

static void put(GString *out, const char *text, const char *colour)
{
    g_autofree char *safe = printable(text);
    if (colour != NULL && *safe != '\0' && wants_colour(stdout))
        g_string_append_printf(out, "%s%s\033[0m", colour, safe);
    else
        g_string_append(out, safe);
}

static void pad(GString *out, glong count)
{
    for (; count > 0; count--)
        g_string_append_c(out, ' ');
}

static void put_line(GString *out, const char *text, const char *colour)
{
    put(out, text, colour);
    g_string_append_c(out, '\n');
}

static void put_fact(GString *out, const char *label, const char *text)
{
    put(out, label, BOLD);
    pad(out, LABEL_WIDTH - (glong)strlen(label) + (*label == '\0' ? 2 : 0));
    put_line(out, text, NULL);
}

static void put_paragraph(GString *out, const char *text, gboolean is_alert)
{
    put_line(out, text, is_alert ? RED : NULL);
}

static void put_list(GString *out, const char *title, const char *const *items, gsize count)
{
    put_line(out, title, BOLD);
    for (gsize i = 0; i < count; i++)
        put_line(g_string_append(out, "  "), items[i], NULL);
}

static glong width_of(const char *text)
{
    g_autofree char *safe = printable(text);
    glong width = 0;
    for (const char *at = safe; *at != '\0'; at = g_utf8_next_char(at))
        width += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : !g_unichar_iszerowidth(g_utf8_get_char(at));
    return width;
}

/* The first column is set left and the others right. */
static void put_table(GString *out, const char *const *cells, guint count, guint columns)
{
    g_autofree glong *widths = g_new0(glong, columns);
    for (guint i = 0; i < count; i++)
        widths[i % columns] = MAX(widths[i % columns], width_of(cells[i]));
    for (guint i = 0; i < count; i++) {
        guint column = i % columns;
        glong spare = widths[column] - width_of(cells[i]);
        pad(out, column > 0 ? spare + 3 : 0);
        put(out, cells[i], i < columns ? BOLD : NULL);
        pad(out, column == 0 ? spare : 0);
        if (column + 1 == columns)
            g_string_append_c(out, '\n');
    }
}

const Style text_style = {"\n", put_fact, put_paragraph, put_list, put_table};
