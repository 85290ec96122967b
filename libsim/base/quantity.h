/* Numbers, counts and sizes of memory, as Slurm and spreadsheets write them. */
#pragma once

#include <glib.h>

/* The most CPUs, nodes or GPUs in one figure. */
#define MAX_COUNT 100000000
/* The most memory in one figure: 2^40 MiB. */
#define MAX_MEM_MB (G_GINT64_CONSTANT(1) << 40)

static inline gint64 divide_up(gint64 amount, gint64 by)
{
    return (amount + by - 1) / by;
}

static inline gboolean is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads up to 18 digits and moves past them. Returns how many there were. */
static inline int scan_digits(const char **at, gint64 *value)
{
    int digits = 0;
    gint64 sum = 0;
    for (; digits < 18 && is_digit((*at)[digits]); digits++)
        sum = 10 * sum + ((*at)[digits] - '0');
    *at += digits;
    *value = sum;
    return digits;
}

/* Reads an unsigned number and moves past it: 12, 1.5, 1,5, 1e3, 1,234,567 or 1 234.
 * "1,234" may be either of two numbers, so it is refused. */
gboolean scan_number(const char **at, double *value);

/* The whole text as such a number, with an optional sign. */
gboolean parse_number(const char *text, double *value);

/* A whole number. K and M multiply by 1024, as in sacct's output. */
gboolean parse_count(const char *text, gint64 *count);

/* A size such as 4000, 62.50G or 16 GiB, rounded up to MiB, which is also the unit of a bare number. */
gboolean scan_size(const char **at, gint64 *mb);
gboolean parse_size(const char *text, gint64 *mb);
