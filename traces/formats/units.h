/* The units that a column of numbers may be in. */
#pragma once

#include "traces/records/fields.h"

/* Where a field's value comes from in a table. */
typedef struct {
    Field field;
    double times, per; /* from the column's unit to the field's own; 0 if the column names no unit */
} Meaning;

/* Gives a meaning its unit, such as "ms" or "GiB". FALSE if its field cannot be in that unit. */
gboolean meaning_set_unit(Meaning *meaning, const char *unit);

/* The units that the field can be in, as a list for a message. The caller frees it. */
char *list_units(Field field);

/* What a name that ends in a unit stands for, as runtime_min and "mem (GB)" do. */
Meaning meaning_with_unit(const char *name);

enum {
    CONVERTED_SIZE = 40
};

/* The cell in the field's own unit, written to `buffer`; or the cell itself if it is not a bare number. */
const char *convert_unit(const Meaning *meaning, const char *cell, char buffer[CONVERTED_SIZE]);
