/* How the blocks of a page are written in one format. */
#pragma once

#include "report/page.h"

typedef struct {
    const char *between_blocks;
    void (*fact)(GString *out, const char *label, const char *text);
    void (*paragraph)(GString *out, const char *text, gboolean is_alert);
    void (*list)(GString *out, const char *title, const char *const *items, gsize count);
    void (*table)(GString *out, const char *const *cells, guint count, guint columns);
} Style;

extern const Style text_style, markdown_style, html_style;

struct Page {
    const Style *style;
    gboolean in_facts;
    GString *out;
    GStringChunk *texts;
    GPtrArray *cells;
    guint columns;
};

Page *page_new_in(const Style *style);
