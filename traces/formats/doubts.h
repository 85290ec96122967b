/* Warnings of columns whose values look as if they were in another unit than the one they are read in. */
#pragma once

#include "traces/formats/header.h"

enum {
    DOUBT_COUNT = 9,
    DOUBTED_ROWS = 1000 /* the first so many of a table are looked at */
};

/* Zeroed, it is ready. */
typedef struct {
    guint rows;
    guint values[DOUBT_COUNT], suspects[DOUBT_COUNT];
} Doubts;

void doubts_add_row(Doubts *doubts, const Header *header, const Fields *fields);

/* Warns of each column in which most values are suspect. */
void doubts_report(const Doubts *doubts, const Fields *fields, Warnings *warnings);
