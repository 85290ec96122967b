/* The fields of a job record, and the column names that stand for them. */
#pragma once

#include "base/quantity.h"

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
    FIELD_CLUSTER,

    /* What was measured. */
    FIELD_GPU_USE,
    FIELD_GPU_MEM,
    FIELD_GPU_SPEEDS,
    FIELD_CPU_USE,
    FIELD_CPU_TIME,
    FIELD_USAGE_MEAN,
    FIELD_USAGE_PEAK,
    FIELD_STEP_TASKS,

    /* Only in a queue as it stands. */
    FIELD_TIME_LEFT,
    FIELD_REASON,
    FIELD_NODES_OR_REASON,
    FIELD_LAST_PASS,

    /* About the whole trace; see write/csv.c. */
    FIELD_WINDOW_START,
    FIELD_LISTED_AT,
    FIELD_TRACE_END,
    FIELD_MACHINE_CPUS,

    /* What a job asked for and held. */
    FIELD_PARTITION,
    FIELD_RESERVATION,
    FIELD_NODES,
    FIELD_MAX_NODES,
    FIELD_CPUS,
    FIELD_MEM,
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
    FIELD_CLASS,
    FIELD_SUBMIT_LINE,
    FIELD_FORM,

    /* These stand for options of the submit line. */
    FIELD_GRES_PER_NODE,
    FIELD_GRES_PER_JOB,
    FIELD_GRES_PER_SOCKET,
    FIELD_GRES_PER_TASK,
    FIELD_MEM_PER_NODE,
    FIELD_MEM_PER_CPU,
    FIELD_MEM_PER_GPU,
    FIELD_CPUS_PER_GPU,
    FIELD_CPUS_PER_TASK,
    FIELD_TASKS,
    FIELD_TASKS_PER_NODE,
    FIELD_SOCKETS_PER_NODE,
    FIELD_REQUIRED_NODES,
    FIELD_EXCLUDED_NODES,
    FIELD_SWITCHES,
    FIELD_SEGMENT,
    FIELD_NICE,
    FIELD_ASKED_LIMIT,
    FIELD_SHARING,
    FIELD_EXCLUSIVE,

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

/* The same among squeue's headings, some of which mean something else elsewhere. */
Field queue_field_named(const char *name);

/* The same for a name that was cut short to fit its column. */
Field field_name_beginning(const char *name, gboolean in_queue);

/* Whether it is text that a user typed, which may hold the delimiter or a line break. */
gboolean field_is_free_text(Field field);

/* Whether its values are numbers, times or durations. */
gboolean field_is_number(Field field);

/* Whether the text has the look of the field's values. It tells columns apart; it does not validate. */
gboolean field_could_hold(Field field, const char *text);

/* One record's fields. Those whose column is missing are empty and have no name. */
typedef struct {
    const char *text[FIELD_COUNT];
    const char *column[FIELD_COUNT]; /* as the file spells it */
    gboolean doubts_points;          /* the file is of a kind in which 1.234 may be a thousand and more */
    gboolean has_unique_ids;         /* no two jobs have one id, so a record may be a repeat */
    gboolean is_sacct;               /* an id such as 12.0 is a step */
    gboolean is_csv;                 /* ... or the id 12 as a spreadsheet or pandas saves it */
    gboolean is_queue;               /* the file lists jobs as they stood at one moment */
} Fields;

/* Makes every field empty. */
void fields_empty(Fields *record);

gboolean is_word_for_absent(const char *text);

/* Whether the text is one of the ways to write "no value". */
static inline gboolean is_absent(const char *text)
{
    return *text == '\0' || (!is_digit(*text) && is_word_for_absent(text));
}

/* Whether the text is like 1.234, with this separator. */
gboolean may_have_thousands(const char *text, char separator);

/* Sets the error for a value that cannot be read, and returns FALSE. */
gboolean fields_refuse(const Fields *record, Field field, const char *expected, GError **error);
