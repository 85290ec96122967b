/* The commands of the gpusim program, and the options that they share. */
#pragma once

#include <gpusim/gpusim.h>

typedef enum {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
} Format;

typedef struct {
    char **traces, **clusters, **changes;
    char *timezone, *date_order, *from, *to;
    gboolean skip_bad_rows;
    char *policy;
    char *job_id;
    char **by;
    char *jobs_file, *output_file, *job_count;
    char *days, *load;
    Format format;
    guint32 seed;
    guint threads;
} Options;

/* The sets of options that a command takes. */
typedef enum {
    TAKES_TRACE = 1 << 0,
    TAKES_CLUSTER = 1 << 1,
    TAKES_REPLAY = 1 << 2,
    TAKES_FORMAT = 1 << 3,
    TAKES_WORKLOAD = 1 << 4,
    TAKES_SEED = 1 << 5,
    TAKES_BREAKDOWN = 1 << 6,
    TAKES_JOB = 1 << 7,
} OptionSets;

typedef struct {
    const char *name;
    const char *summary;
    const char *examples;
    OptionSets takes;
    gboolean (*run)(const Options *options, GError **error);
} Command;

extern const Command run_command, validate_command, explain_command, inspect_command, generate_command,
    policies_command;

/* Sets an error that makes the program exit with 2, and returns FALSE. */
gboolean usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
