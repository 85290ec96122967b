/* The options in a job's sbatch, srun or salloc command, as sacct's SubmitLine keeps it. */
#pragma once

#include <glib.h>

typedef enum {
    SUBMIT_PARTITION,
    SUBMIT_NODES,
    SUBMIT_TASKS,
    SUBMIT_CPUS_PER_TASK,
    SUBMIT_TASKS_PER_NODE,
    SUBMIT_TASKS_PER_CORE,
    SUBMIT_TASKS_PER_GPU,
    SUBMIT_THREADS_PER_CORE,
    SUBMIT_HINT,
    SUBMIT_MEM,
    SUBMIT_MEM_PER_CPU,
    SUBMIT_MEM_PER_GPU,
    SUBMIT_GRES,
    SUBMIT_GPUS,
    SUBMIT_GPUS_PER_NODE,
    SUBMIT_GPUS_PER_TASK,
    SUBMIT_TRES_PER_TASK,
    SUBMIT_GPUS_PER_SOCKET,
    SUBMIT_SOCKETS_PER_NODE,
    SUBMIT_CPUS_PER_GPU,
    SUBMIT_GRES_FLAGS,
    SUBMIT_CONSTRAINT,
    SUBMIT_NODELIST,
    SUBMIT_EXCLUDE,
    SUBMIT_EXCLUSIVE,
    SUBMIT_OVERSUBSCRIBE,
    SUBMIT_DEPENDENCY,
    SUBMIT_LICENSES,
    SUBMIT_NICE,
    SUBMIT_RESERVATION,
    SUBMIT_ARRAY,
    SUBMIT_BEGIN,
    SUBMIT_HOLD,
    SUBMIT_REQUEUE,
    SUBMIT_NO_REQUEUE,
    SUBMIT_SWITCHES,
    SUBMIT_SEGMENT,
    SUBMIT_SPREAD_SEGMENTS,
    SUBMIT_CONSOLIDATE_SEGMENTS,
    SUBMIT_CONTIGUOUS,
    SUBMIT_USE_MIN_NODES,
    SUBMIT_TIME,
    SUBMIT_QOS,

    /* A record has columns for these, or for their effect. */
    SUBMIT_JOB_NAME,
    SUBMIT_ACCOUNT,
    SUBMIT_UID,
    SUBMIT_OVERCOMMIT,

    /* These affect scheduling and are not modelled. */
    SUBMIT_TIME_MIN,
    SUBMIT_DEADLINE,
    SUBMIT_PREFER,
    SUBMIT_SPREAD_JOB,
    SUBMIT_CORE_SPEC,
    SUBMIT_THREAD_SPEC,
    SUBMIT_CORES_PER_SOCKET,
    SUBMIT_EXTRA_NODE_INFO,
    SUBMIT_MINCPUS,
    SUBMIT_NTASKS_PER_SOCKET,
    SUBMIT_NTASKS_PER_TRES,
    SUBMIT_TMP,
    SUBMIT_MCS_LABEL,
    SUBMIT_NODEFILE,
    SUBMIT_PRIORITY,
    SUBMIT_REBOOT,
    SUBMIT_DELAY_BOOT,
    SUBMIT_BB,
    SUBMIT_BBF,
    SUBMIT_BATCH,
    SUBMIT_CLUSTER_CONSTRAINT,
    SUBMIT_EXTRA,
    SUBMIT_RESOURCES,
    SUBMIT_KILL_ON_INVALID_DEP,
    SUBMIT_EXTERNAL,

    SUBMIT_OPTION_COUNT,
    FIRST_UNMODELLED_OPTION = SUBMIT_TIME_MIN,
} SubmitOption;

typedef struct {
    const char *value[SUBMIT_OPTION_COUNT]; /* NULL if not given, empty if given without a value */
    const char *unknown;                    /* the first option that is in no table, or NULL */
    char unknown_letter[3];                 /* holds it, if it is short */
    const char *operand; /* the word at which the options end, such as the script; or NULL */
    char **words;
} SubmitLine;

/* Reads the options of one component of a heterogeneous job; 0 for any other job. */
void submit_line_parse(SubmitLine *line, const char *text, guint component);
void submit_line_clear(SubmitLine *line);

/* The options after `command`, as submit_line_parse() reads them. The caller frees the result. */
char *submit_line_format(const SubmitLine *line, const char *command);

/* The option's value as a count, or 0. */
gint32 submit_line_count(const SubmitLine *line, SubmitOption option);

const char *submit_option_name(SubmitOption option);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SubmitLine, submit_line_clear)
