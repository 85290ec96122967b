/* Text in a chart. SVG does not wrap it, so a label that is too wide is broken into lines here. */
#pragma once

#include "report/html/markup.h"

enum {
    LINE_HEIGHT = 14
};

/* In pixels, on one line. The reader's font is unknown, so this errs on the wide side. */
double label_width(const char *text);

/* Of its lines, where none may be wider than `width`. */
double label_height(const char *text, double width);

/* `top` is that of its first line. The class says which end of the lines is at `x`. */
void draw_label(Page *page, const char *class, const char *text, double x, double top, double width);
