/* Writing HTML. Text gets into a page only through html_text(), so that it stays text. */
#pragma once

#include "report/page.h"

/* Appends our own markup. Text must have been through html_text(). */
void html(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Escaped for an element or a quoted attribute. It lasts as long as the page. */
const char *html_text(Page *page, const char *text);

/* The same, cut to so many characters, for what shows on hover. A label is never cut: see label.h. */
const char *html_short_text(Page *page, const char *text, glong most);

/* A section lasts until the next. `lead` says what it shows, and may be NULL. */
void html_section(Page *page, const char *title, const char *lead);

/* A block that is folded away until it is clicked. */
void html_begin_details(Page *page, const char *title);
void html_end_details(Page *page);

/* page_end_table() with no row left out, for a table that does not grow with the trace. */
void html_end_whole_table(Page *page);

/* A figure in large type, in a row of them. */
typedef struct {
    const char *title, *value;
    const char *note;    /* may be NULL */
    const char *verdict; /* likewise */
} Tile;

void html_tiles(Page *page, const Tile *tiles, guint count);

/* What a reader must know first, in plain words. A line whose text is NULL is left out. */
typedef struct {
    const char *label, *text;
} BriefLine;

void html_brief(Page *page, const BriefLine *lines, guint count);

/* The class that colours a verdict such as "worse" or "close": "good", "bad" or "open". NULL for any other
 * text. */
const char *html_tone(const char *verdict);
