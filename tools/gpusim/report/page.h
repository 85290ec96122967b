/* A page for people to read, as aligned text, Markdown or HTML. Whatever is put on it stays text. */
#pragma once

#include <glib.h>

typedef struct Page Page;

Page *page_new(gboolean markdown);
void page_free(Page *page);
void page_print(Page *page);

/* A labelled line. An empty label goes on with the fact above. */
void page_fact(Page *page, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Makes the next fact begin a list of its own. */
void page_end_facts(Page *page);

/* A line that must not be missed. */
void page_alert(Page *page, const char *text);

void page_paragraph(Page *page, const char *text);

/* Nothing, if there are no items. */
void page_list(Page *page, const char *title, const char *const *items, gsize count);

/* A table's cells, row by row, the heading first. The page keeps the pointers until the table ends. */
void page_begin_table(Page *page, guint columns);
void page_cell(Page *page, const char *text);
void page_end_table(Page *page);

/* Figures in words. The text lasts as long as the page, and NAN is "-". */
const char *page_text(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *page_count(Page *page, double count);      /* 19,579 */
const char *page_amount(Page *page, double amount);    /* 3.2 or 1,204 */
const char *page_duration(Page *page, double seconds); /* 2h 14m */
const char *page_share(Page *page, double share);      /* 83% */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)
