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
    const char *command_name;
    char **arguments; /* those after the command's name, as they were given; borrowed */
    char **traces, **clusters, **changes;
    char *timezone, *date_order, *columns, *from, *to;
    gboolean skip_bad_rows;
    gboolean skips_fitted; /* no option: the cluster is loaded without an earlier calibration */
    char *policy;
    char *operand;
    char **submits; /* jobs to try; borrowed */
    char **by;
    char *jobs_file, *output_file, *report_file;
    char *title; /* of the report */
    Format format;
    guint32 seed;
    guint threads;
    gboolean anonymize;
    gboolean wants_help;
} Options;

/* The sets of options that a command takes. */
typedef enum {
    TAKES_TRACE = 1 << 0,
    TAKES_CLUSTER = 1 << 1,
    TAKES_REPLAY = 1 << 2,
    TAKES_FORMAT = 1 << 3,
    TAKES_OUTPUT = 1 << 4,
    TAKES_SEED = 1 << 5,
    TAKES_JOBS_FILE = 1 << 6,
    TAKES_GROUPS = 1 << 7,
    TAKES_REPORT = 1 << 8,
    TAKES_BREAKDOWN = TAKES_GROUPS | TAKES_JOBS_FILE,
} OptionSets;

typedef struct {
    const char *name;
    const char *operand; /* what its one argument is called, if it takes one */
    const char *summary;
    const char *examples;
    OptionSets takes;
    const GOptionEntry *entries; /* the options that it alone takes, ended by an empty one; may be NULL */
    gboolean (*run)(const Options *options, GError **error);
} Command;

/* Kinds of option. Text is taken as file names are, byte for byte, so that the locale plays no part. */
#define TEXT G_OPTION_ARG_FILENAME
#define TEXTS G_OPTION_ARG_FILENAME_ARRAY

extern const Command advise_command;
extern const Command calibrate_command;
extern const Command check_command;
extern const Command collect_command;
extern const Command compare_command;
extern const Command convert_command;
extern const Command explain_command;
extern const Command generate_command;
extern const Command inspect_command;
extern const Command merge_command;
extern const Command policies_command;
extern const Command run_command;
extern const Command validate_command;

/* The domain of an error that makes the program exit with 1. */
#define CHECK_FAILED g_quark_from_static_string("gpusim-check-failed")

/* Sets an error that makes the program exit with 2, and returns FALSE. */
gboolean usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reads the whole number that was given to `option`. If `text` is NULL, `number` stays as it is. */
gboolean check_number(const char *option, const char *text, guint64 min, guint64 max, guint32 *number,
                      GError **error);
