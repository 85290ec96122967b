/* The amounts in a job's options that can be made smaller. */
#pragma once

#include "model/schedule.h"
#include "traces/records/submit-line.h"

typedef struct {
    SubmitOption option;
    gint64 value;       /* as asked for or filled in: a count, MiB or minutes */
    gint64 least, step; /* of what is worth suggesting */
    const char *text;   /* the option's value, in which a count stands from `start` to `end` */
    int start, end;
} JobAmount;

/* An array of JobAmount, what a user would least like to give up first. `run` is what became of the job. */
GArray *list_amounts(const GpusimCluster *cluster, const SubmitLine *line, const Run *run);

/* New values are kept in `texts`. */
void set_amount(SubmitLine *line, const JobAmount *amount, gint64 value, GStringChunk *texts);

static inline void restore_amount(SubmitLine *line, const JobAmount *amount, const SubmitLine *original)
{
    line->value[amount->option] = original->value[amount->option];
}

/* Lets the job take GPUs of any type. FALSE if it names none. */
gboolean drop_gpu_types(SubmitLine *line, GStringChunk *texts);
