#include "report/html/label.h"

#include "console/terminal.h"

#include <string.h>

enum {
    BASELINE = 11,  /* below the top of a line */
    MOST_LINES = 40 /* which keeps a page small whatever the trace holds */
};

/* At 12 pixels, in the widest of the usual fonts. */
static double character_width(gunichar c)
{
    if (c >= 0x80)
        return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 15 : 10;
    if (strchr(" !'(),-./:;I[]fijlrt|", (int)c) != NULL)
        return 5;
    return strchr("%@MWmw", (int)c) != NULL ? 12 : g_ascii_islower(c) || g_ascii_isdigit(c) ? 7.7 : 10;
}

double label_width(const char *text)
{
    g_autofree char *shown = printable(text);
    double width = 0;
    for (const char *at = shown; *at != '\0'; at = g_utf8_next_char(at))
        width += character_width(g_utf8_get_char(at));
    return width;
}

/* Where the line that begins here ends: after a space or a mark if there is one, or else inside the word. */
static const char *find_break(const char *line, double width)
{
    const char *last_break = NULL;
    for (const char *at = line; *at != '\0'; at = g_utf8_next_char(at)) {
        width -= character_width(g_utf8_get_char(at));
        if (width < 0 && at > line)
            return last_break != NULL ? last_break : at;
        if (strchr(" ,-./:;=@_", *at) != NULL)
            last_break = at + 1;
    }
    return line + strlen(line);
}

static GPtrArray *wrap(const char *text, double width)
{
    g_autofree char *shown = printable(text);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const char *line = shown; *line != '\0' && lines->len < MOST_LINES;) {
        const char *end = find_break(line, width);
        g_ptr_array_add(lines, g_markup_escape_text(line, end - line));
        line = end;
    }
    return lines;
}

double label_height(const char *text, double width)
{
    g_autoptr(GPtrArray) lines = wrap(text, width);
    return LINE_HEIGHT * MAX(1, lines->len);
}

void draw_label(Page *page, const char *class, const char *text, double x, double top, double width)
{
    g_autoptr(GPtrArray) lines = wrap(text, width);
    html(page, "<text class='%s' x=%.1f y=%.0f>%s", class, x, top + BASELINE,
         lines->len > 0 ? (const char *)lines->pdata[0] : "");
    for (guint i = 1; i < lines->len; i++)
        html(page, "<tspan x=%.1f dy=%d>%s</tspan>", x, LINE_HEIGHT, (const char *)lines->pdata[i]);
    html(page, "</text>");
}
