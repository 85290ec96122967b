#include "console/terminal.h"
#include "report/style.h"

#include <math.h>

Page *page_new_in(const Style *style)
{
    Page *page = g_new0(Page, 1);
    page->style = style;
    page->out = g_string_new(NULL);
    page->texts = g_string_chunk_new(1024);
    page->cells = g_ptr_array_new();
    return page;
}

Page *page_new(gboolean markdown)
{
    return page_new_in(markdown ? &markdown_style : &text_style);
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

static void begin_block(Page *page)
{
    if (page->out->len > 0)
        g_string_append(page->out, page->style->between_blocks);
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
    page->style->fact(page->out, label, text);
}

void page_end_facts(Page *page)
{
    page->in_facts = FALSE;
}

void page_alert(Page *page, const char *text)
{
    begin_block(page);
    page->style->paragraph(page->out, text, TRUE);
}

void page_paragraph(Page *page, const char *text)
{
    begin_block(page);
    page->style->paragraph(page->out, text, FALSE);
}

void page_list(Page *page, const char *title, const char *const *items, gsize count)
{
    if (count == 0)
        return;
    begin_block(page);
    page->style->list(page->out, title, items, count);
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

void page_end_table(Page *page)
{
    page->style->table(page->out, (const char *const *)page->cells->pdata, page->cells->len, page->columns);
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
