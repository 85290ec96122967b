/* Results for programs: JSON, and the same flattened to CSV. */
#pragma once

#include <gpusim/gpusim.h>
#include <jansson.h>

/* The version of the JSON documents. Fields may be added within one. */
enum {
    SCHEMA = 1
};

/* Whole numbers are written without a point, and NAN as null. */
json_t *number_json(double number);

/* Up to `count` strings, ending early at NULL. */
json_t *strings_json(const char *const *strings, gsize count);

json_t *cluster_json(const GpusimCluster *cluster, gboolean with_lines);

/* Add one metric or each of them to the object, "wait.p90" as {"wait": {"p90": ...}}. */
void add_metric_json(json_t *object, const char *name, double value);
void add_metrics_json(json_t *object, const GpusimSummary *summary);

/* Under --anonymize, puts aliases into all its text. Printing does that too. */
void anonymize_json(json_t *value);

/* As json_dumpf(), but every character that could steer a terminal is escaped. */
void write_json(const json_t *value, FILE *stream, size_t flags);

void print_json(const json_t *document);

/* Prints an array of alike objects as a header and rows. Names are joined by dots, and arrays are left out.
 */
void print_json_as_csv(const json_t *rows);
