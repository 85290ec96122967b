#include "report/html/markup.h"

#include "console/terminal.h"
#include "report/style.h"

#include <string.h>

/* These keep a page small whatever the trace holds. */
enum {
    LONGEST_TEXT = 4000,
    MOST_ROWS = 200
};

static void append_cut(GString *out, const char *before, const char *text, glong most, const char *after)
{
    g_autofree char *safe = printable(text);
    gboolean is_cut = g_utf8_strlen(safe, -1) > most;
    g_autofree char *escaped =
        g_markup_escape_text(safe, is_cut ? g_utf8_offset_to_pointer(safe, most - 1) - safe : -1);
    g_string_append_printf(out, "%s%s%s%s", before, escaped, is_cut ? "…" : "", after);
}

static void append(GString *out, const char *before, const char *text, const char *after)
{
    append_cut(out, before, text, LONGEST_TEXT, after);
}

void html(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(page->out, format, arguments);
    va_end(arguments);
}

const char *html_short_text(Page *page, const char *text, glong most)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    append_cut(escaped, "", text, most, "");
    return g_string_chunk_insert(page->texts, escaped->str);
}

const char *html_text(Page *page, const char *text)
{
    return html_short_text(page, text, LONGEST_TEXT);
}

const char *html_tone(const char *verdict)
{
    static const char *const tones[][2] = {
        {"better", "good"},    {"worse", "bad"},        {"unclear", "open"},
        {"close", "good"},     {"poor", "bad"},         {"rough", "open"},
        {"trade-off", "open"}, {"cannot-tell", "open"}, {"no change", "open"}};
    for (gsize i = 0; i < G_N_ELEMENTS(tones); i++)
        if (g_strcmp0(verdict, tones[i][0]) == 0)
            return tones[i][1];
    return NULL;
}

void html_section(Page *page, const char *title, const char *lead)
{
    append(page->out, "</section>\n<section><h2>", title, "</h2>\n");
    if (lead != NULL)
        append(page->out, "<p class=lead>", lead, "</p>\n");
}

void html_begin_details(Page *page, const char *title)
{
    append(page->out, "<details><summary>", title, "</summary>\n");
}

void html_end_details(Page *page)
{
    html(page, "</details>\n");
}

static void append_badge(GString *out, const char *verdict)
{
    g_string_append_printf(out, "<span class='badge %s'>%s</span>", html_tone(verdict), verdict);
}

void html_tiles(Page *page, const Tile *tiles, guint count)
{
    html(page, "<div class=tiles>");
    for (const Tile *tile = tiles; tile < tiles + count; tile++) {
        append(page->out, "<div class=tile><span>", tile->title, "</span>");
        append(page->out, "<b>", tile->value, "</b>");
        if (tile->note != NULL)
            append(page->out, "<small>", tile->note, "</small>");
        if (html_tone(tile->verdict) != NULL)
            append_badge(page->out, tile->verdict);
        html(page, "</div>");
    }
    html(page, "</div>\n");
}

void html_brief(Page *page, const BriefLine *lines, guint count)
{
    html(page, "<dl class=brief>");
    for (const BriefLine *line = lines; line < lines + count; line++)
        if (line->text != NULL)
            html(page, "<dt>%s<dd>%s\n", html_text(page, line->label), html_text(page, line->text));
    html(page, "</dl>\n");
}

static void put_fact(GString *out, const char *label, const char *text)
{
    append(out, "<div class=fact><b>", label, "</b>");
    append(out, "<span>", text, "</span></div>\n");
}

static void put_paragraph(GString *out, const char *text, gboolean is_alert)
{
    append(out, is_alert ? "<p class=alert>" : "<p>", text, "</p>\n");
}

static void put_omission(GString *out, gsize count)
{
    if (count > MOST_ROWS)
        g_string_append_printf(
            out, "<p class=note>%" G_GSIZE_FORMAT " more are left out; --format json has all.</p>\n",
            count - MOST_ROWS);
}

static void put_list(GString *out, const char *title, const char *const *items, gsize count)
{
    append(out, "<h3>", title, "</h3><ul>\n");
    for (gsize i = 0; i < MIN(count, MOST_ROWS); i++)
        append(out, "<li>", items[i], "</li>\n");
    g_string_append(out, "</ul>\n");
    put_omission(out, count);
}

static void put_whole_table(GString *out, const char *const *cells, guint count, guint columns)
{
    g_string_append(out, "<div class=table><table><thead>");
    for (guint i = 0; i < count && columns > 0; i++) {
        g_string_append(out, i == columns ? "<tbody><tr>" : i % columns == 0 ? "\n<tr>" : "");
        if (i >= columns && i % columns > 0 && html_tone(cells[i]) != NULL)
            append_badge(g_string_append(out, "<td>"), cells[i]);
        else
            append(out, i < columns || i % columns == 0 ? "<th>" : "<td>", cells[i], "");
    }
    g_string_append(out, "</table></div>\n");
}

static void put_table(GString *out, const char *const *cells, guint count, guint columns)
{
    put_whole_table(out, cells, MIN(count, (MOST_ROWS + 1) * columns), columns);
    put_omission(out, count / columns - 1);
}

void html_end_whole_table(Page *page)
{
    put_whole_table(page->out, (const char *const *)page->cells->pdata, page->cells->len, page->columns);
}

const Style html_style = {"<div class=gap></div>", put_fact, put_paragraph, put_list, put_table};
