/* What the library made of a model, read through the public API alone. */
#pragma once

#include "model.h"

#include <gpusim/schedule.h>

typedef enum {
    BY_SUBMIT,
    BY_TRACE,
    BY_SHORTEST,
} QueueOrder;

enum {
    STRICT = -1,
    EVERY_JOB = MAX_JOBS,
};

/* A policy, and what it promises. */
typedef struct {
    const char *spec;
    int depth;        /* of reservations, or STRICT */
    int jobs_per_gpu; /* 1 if GPUs are not shared */
    double busy;
    gboolean fixed_limits;
    QueueOrder order;
} Rules;

typedef enum {
    LOST, /* missing, listed twice, or in a state that these traces cannot lead to */
    COMPLETED,
    TIMED_OUT,
    CANCELLED,
    REJECTED,
} Ending;

typedef struct {
    Ending ending;
    gboolean has_reason;
    int start, end; /* NONE if it did not run */
    int partition, limit_s, node_count, cpus, mem_mb, gpus;
    NodeSet nodes;
    guint devices[MAX_NODES]; /* bit d stands for GPU d */
} Result;

typedef struct {
    const Model *model;
    Rules rules;
    Result results[MAX_JOBS];
} Outcome;

Result read_result(const GpusimSchedule *schedule, gsize index, const GpusimRun *run);

/* A model's text, loaded by the library. */
typedef struct Loaded Loaded;

Loaded *loaded_new(const Model *model);
void loaded_free(Loaded *loaded);
void loaded_replay(const Loaded *loaded, Rules rules, Outcome *outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loaded, loaded_free)

static inline gboolean runs_at(const Result *result, int time)
{
    return result->start != NONE && result->start <= time && time < result->end;
}

typedef struct {
    guint8 has[MAX_JOBS];
} JobSet;

JobSet jobs_running_at(const Outcome *outcome, int time);
int count_holders(const Outcome *outcome, const JobSet *present, int node, int device);

/* How many times slower than alone a job runs, being one of those present. */
double slowdown_among(const Outcome *outcome, const JobSet *present, int job);

/* The seconds of work that a job does in the second from `time` on. Less than a crumb counts as none. */
double work_in_second(const Outcome *outcome, int job, int time);
#define CRUMB_S 1e-7

/* Writes the numbers of all jobs in queue order: by tier, the order's key, submit time and number. */
void sort_queue(const Model *model, QueueOrder order, int *queue);

/* Whether the job is in the queue as the instant's first pass begins. */
gboolean is_queued(const Outcome *outcome, int job, int time);

/* The next instant at which a job arrives, ends or leaves the queue, or NONE. */
int next_instant(const Outcome *outcome, int after);
