/* Writing CSV that is safe to open in a spreadsheet. */
#pragma once

#include <glib.h>

/* Appends a cell of text, quoted if need be. One that a spreadsheet would run as a formula gets a ' first,
 * and a character that could steer a terminal becomes a ?. */
void csv_append_text(GString *out, const char *text);
