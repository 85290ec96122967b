/* Tables of expected values. */
#pragma once

#include "tests/support/files.h"

/* The rows below the header, each a NULL-terminated list of cells. Freed when the test ends. */
const GPtrArray *tsv_rows(const char *path);

/* Fails the test, naming `what`, unless the cell is this number or "-", which stands for any. */
void assert_cell(const char *cell, double number, const char *what);
