/* The fields of a job record, and the column names that stand for them. */
#pragma once

#include <glib.h>

typedef enum {
    FIELD_JOB_ID,
    FIELD_JOB_ID_RAW,
    FIELD_NAME,
    FIELD_USER,
    FIELD_ACCOUNT,
    FIELD_QOS,
    FIELD_STATE,
    FIELD_PRIORITY,
    FIELD_SUBMIT,
    FIELD_ELIGIBLE,
    FIELD_START,
    FIELD_END,
    FIELD_ELAPSED,
    FIELD_ELAPSED_RAW,
    FIELD_LIMIT,
    FIELD_LIMIT_RAW,
    FIELD_LIMIT_SECONDS,
    FIELD_NODE_LIST,
    FIELD_GPU_USE,
    FIELD_GPU_MEM,
    FIELD_USAGE_MEAN,
    FIELD_USAGE_PEAK,
    FIELD_TASKS,

    /* What a job asked for and held. */
    FIELD_PARTITION,
    FIELD_RESERVATION,
    FIELD_NODES,
    FIELD_CPUS,
    FIELD_MEM,
    FIELD_MEM_GB,
    FIELD_GPUS,
    FIELD_GPU_FRACTION,
    FIELD_GPU_TYPE,
    FIELD_REQ_MEM,
    FIELD_REQ_TRES,
    FIELD_REQ_GRES,
    FIELD_ALLOC_NODES,
    FIELD_ALLOC_CPUS,
    FIELD_ALLOC_TRES,
    FIELD_ALLOC_GRES,
    FIELD_CONSTRAINTS,
    FIELD_DEPENDENCY,
    FIELD_LICENSES,
    FIELD_SUBMIT_LINE,

    /* Not used, but knowing them helps to tell where a row's columns lie. */
    FIELD_FLAGS,
    FIELD_OTHER_TEXT,
    FIELD_OTHER_NUMBER,
    FIELD_UNKNOWN,

    FIELD_COUNT,
    FIRST_REQUEST_FIELD = FIELD_PARTITION,
    FIRST_UNUSED_FIELD = FIELD_FLAGS,
} Field;

/* The field that a column's name stands for, whatever its case and spacing. */
Field field_named(const char *name);

/* Whether it is text that a user typed, which may hold the delimiter or a line break. */
gboolean field_is_free_text(Field field);

/* Whether the text has the look of the field's values. It tells columns apart; it does not validate. */
gboolean field_could_hold(Field field, const char *text);

/* One record's fields. Those whose column is missing are empty and have no name. */
typedef struct {
    const char *text[FIELD_COUNT];
    const char *column[FIELD_COUNT]; /* as the file spells it */
    gboolean decimal_commas;         /* the file is of a kind in which 1.234 may be a thousand and more */
} Fields;

/* Whether the text is one of the ways to write "no value". */
gboolean is_absent(const char *text);

/* Sets the error for a value that cannot be read, and returns FALSE. */
gboolean fields_refuse(const Fields *record, Field field, const char *expected, GError **error);
