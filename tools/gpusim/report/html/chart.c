/* What all charts have around them. */
#include "report/html/chart.h"

void chart_begin(Page *page, const char *title, gboolean is_half)
{
    html(page, "<figure%s><h3>%s</h3><div class=legend>", is_half ? " class=half" : "",
         html_text(page, title));
}

void chart_add_key(Page *page, const char *name, guint colour, gboolean is_line)
{
    html(page, "<span><svg width=%d height=12><path class='%s c%u' d='%s'/></svg>%s</span>",
         is_line ? 26 : 12, is_line ? "line" : "area", colour % COLOURS,
         is_line ? "M0 6H26" : "M0 0H12V12H0Z", html_text(page, name));
}

void chart_begin_picture(Page *page, const char *title, double width, double height)
{
    html(page, "</div><div class=wide><svg class=chart viewBox='0 -4 %.0f %.0f' role=img aria-label='%s'>\n",
         width, height + 4, html_text(page, title));
}

void chart_end(Page *page, const char *caption)
{
    html(page, "</svg></div>");
    if (caption != NULL)
        html(page, "<figcaption>%s</figcaption>", html_text(page, caption));
    html(page, "</figure>\n");
}
