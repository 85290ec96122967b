#include "report/page.h"

#include "terminal.h"

#include <math.h>
#include <string.h>

enum {
    LABEL_WIDTH = 10
};

#define BOLD "\033[1m"
#define RED "\033[1;31m"

struct Page {
    gboolean markdown, colour;
    gboolean in_facts;
    GString *out;
    GStringChunk *texts;
    GPtrArray *cells;
    guint columns;
};

Page *page_new(gboolean markdown)
{
    Page *page = g_new0(Page, 1);
    page->markdown = markdown;
    page->colour = !markdown && wants_colour(stdout);
    page->out = g_string_new(NULL);
    page->texts = g_string_chunk_new(1024);
    page->cells = g_ptr_array_new();
    return page;
}

void page_free(Page *page)
{
    g_string_free(page->out, TRUE);
    g_string_chunk_free(page->texts);
    g_ptr_array_unref(page->cells);
    g_free(page);
}

void page_print(Page *page)
{
    (void)fputs(page->out->str, stdout);
}

/* `style` is a terminal's; in Markdown any style is bold. */
static void put(Page *page, const char *text, const char *style)
{
    g_autofree char *safe = printable(text);
    gboolean styled = style != NULL && *safe != '\0' && (page->markdown || page->colour);
    if (styled)
        g_string_append(page->out, page->markdown ? "**" : style);
    for (const char *at = safe; *at != '\0'; at++) {
        if (page->markdown && strchr("<>&", *at) != NULL)
            g_string_append(page->out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            g_string_append_c(page->markdown && strchr("\\`*_[]|~#!@$", *at) != NULL
                                  ? g_string_append_c(page->out, '\\')
                                  : page->out,
                              *at);
    }
    if (styled)
        g_string_append(page->out, page->markdown ? "**" : "\033[0m");
}

static void pad(Page *page, glong count)
{
    for (; count > 0; count--)
        g_string_append_c(page->out, ' ');
}

static void begin_block(Page *page)
{
    if (page->out->len > 0)
        g_string_append_c(page->out, '\n');
    page->in_facts = FALSE;
}

void page_fact(Page *page, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!page->in_facts)
        begin_block(page);
    page->in_facts = TRUE;
    if (page->markdown)
        g_string_append(page->out, *label != '\0' ? "- " : "  - ");
    put(page, label, BOLD);
    if (page->markdown && *label != '\0')
        g_string_append(page->out, ": ");
    else if (!page->markdown)
        pad(page, LABEL_WIDTH - (glong)strlen(label) + (*label == '\0' ? 2 : 0));
    put(page, text, NULL);
    g_string_append_c(page->out, '\n');
}

void page_end_facts(Page *page)
{
    page->in_facts = FALSE;
}

static void put_block(Page *page, const char *text, const char *style)
{
    begin_block(page);
    put(page, text, style);
    g_string_append_c(page->out, '\n');
}

void page_alert(Page *page, const char *text)
{
    put_block(page, text, RED);
}

void page_paragraph(Page *page, const char *text)
{
    put_block(page, text, NULL);
}

void page_list(Page *page, const char *title, const char *const *items, gsize count)
{
    if (count > 0)
        put_block(page, title, BOLD);
    for (gsize i = 0; i < count; i++) {
        g_string_append(page->out, !page->markdown ? "  " : i == 0 ? "\n- " : "- ");
        put(page, items[i], NULL);
        g_string_append_c(page->out, '\n');
    }
}

void page_begin_table(Page *page, guint columns)
{
    begin_block(page);
    page->columns = columns;
    g_ptr_array_set_size(page->cells, 0);
}

void page_cell(Page *page, const char *text)
{
    g_ptr_array_add(page->cells, (gpointer)text);
}

static glong width_of(const char *text)
{
    g_autofree char *safe = printable(text);
    glong width = 0;
    for (const char *at = safe; *at != '\0'; at = g_utf8_next_char(at))
        width += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : !g_unichar_iszerowidth(g_utf8_get_char(at));
    return width;
}

static void put_markdown_table(Page *page)
{
    for (guint i = 0; i < page->cells->len; i++) {
        g_string_append(page->out, "| ");
        put(page, g_ptr_array_index(page->cells, i), NULL);
        g_string_append(page->out, (i + 1) % page->columns == 0 ? " |\n" : " ");
        for (guint column = 0; i + 1 == page->columns && column <= page->columns; column++)
            g_string_append(page->out, column == 0 ? "|---" : column < page->columns ? "|--:" : "|\n");
    }
}

/* The first column is set left and the others right. */
static void put_text_table(Page *page)
{
    g_autofree glong *widths = g_new0(glong, page->columns);
    for (guint i = 0; i < page->cells->len; i++)
        widths[i % page->columns] =
            MAX(widths[i % page->columns], width_of(g_ptr_array_index(page->cells, i)));
    for (guint i = 0; i < page->cells->len; i++) {
        const char *text = g_ptr_array_index(page->cells, i);
        guint column = i % page->columns;
        glong spare = widths[column] - width_of(text);
        pad(page, column > 0 ? spare + 3 : 0);
        put(page, text, i < page->columns ? BOLD : NULL);
        pad(page, column == 0 ? spare : 0);
        if (column + 1 == page->columns)
            g_string_append_c(page->out, '\n');
    }
}

void page_end_table(Page *page)
{
    (page->markdown ? put_markdown_table : put_text_table)(page);
}

const char *page_text(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(page->texts, text);
}

const char *page_count(Page *page, double count)
{
    if (isnan(count))
        return "-";
    g_autoptr(GString) digits = g_string_new(page_text(page, "%.0f", count));
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return page_text(page, "%s", digits->str);
}

const char *page_amount(Page *page, double amount)
{
    return amount < 99.95 ? page_text(page, "%.1f", amount) : page_count(page, amount);
}

const char *page_duration(Page *page, double seconds)
{
    static const struct {
        double seconds;
        char letter;
    } units[] = {{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}};
    if (isnan(seconds))
        return "-";
    for (gsize i = 0; i + 1 < G_N_ELEMENTS(units); i++) {
        double small = round(seconds / units[i + 1].seconds);
        double per_large = units[i].seconds / units[i + 1].seconds;
        gboolean reaches =
            i + 2 < G_N_ELEMENTS(units)
                ? round(seconds / units[i + 2].seconds) * units[i + 2].seconds >= units[i].seconds
                : small >= per_large;
        if (reaches)
            return page_text(page, "%.0f%c %.0f%c", floor(small / per_large), units[i].letter,
                             fmod(small, per_large), units[i + 1].letter);
    }
    return page_text(page, "%.0fs", round(seconds));
}

const char *page_share(Page *page, double share)
{
    return share > 0 && share < 0.005 ? "<1%" : page_text(page, "%.0f%%", 100 * share);
}
