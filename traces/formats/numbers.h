/* Whether 1.234 and 1,234 are decimals or thousands, going by the other numbers in a table. */
#pragma once

#include "traces/formats/header.h"

enum {
    SAMPLED_BYTES = 1 << 16
};

typedef struct {
    char decimal_mark;      /* '.' or ','; 0 if no cell needs it, or it is unknown */
    gboolean doubts_points; /* it is unknown, and 1.234 may well be thousands */
} NumberStyle;

/* `rows` is the text that follows the header. Only its first SAMPLED_BYTES are looked at. */
NumberStyle find_number_style(const Header *header, const char *rows);

/* If the cell is like 1.234 or 1,234, writes it so that it has one reading. Returns `buffer` or `cell`. */
const char *respell_number(const char *cell, char decimal_mark, char buffer[CONVERTED_SIZE]);
