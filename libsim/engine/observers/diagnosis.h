/* Why a job waits, in Slurm's terms, whatever the policy. */
#pragma once

#include "engine/observers/shortage.h"
#include "engine/passes/pass.h"

/* Why a job is not running at this instant. */
typedef struct {
    gboolean is_brief;  /* set by the caller if only the reason is wanted */
    const char *reason; /* Slurm's name for it */
    char *detail;
    GArray *blockers;           /* indices of jobs */
    Shortage shortage;          /* 0 if there was room, or if room was not the question */
    const Check *accrual_limit; /* the limit that keeps it from gaining age, or NULL */
} Diagnosis;

/* Takes a job's first entry. Fills in `diagnosis`, whose detail the caller frees. */
void diagnose(Replay *replay, const GpusimPass *pass, const QueueEntry *entry, Diagnosis *diagnosis);

/* Takes a job's first entry. NULL unless the job has nodes and waits for them to boot. */
const RunningJob *find_booting_run(const QueueEntry *first);

/* Says in the schedule why the jobs that are left at the end never started. */
void explain_leftovers(Replay *replay, const GpusimPass *pass);
