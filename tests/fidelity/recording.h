/* A recording of a real Slurm in tests/recordings, and how closely a replay follows it. Everything is freed
 * when the test ends. */
#pragma once

#include "tests/support/replay.h"

typedef struct {
    const char *name, *kind, *note;
} Listing;

/* The rows of replayable.tsv, ending with one whose name is NULL. */
const Listing *list_recordings(void);

const char *recording_path(const char *recording, const char *file);

/* The rows of one of its files, without the header. Each is an array of strings. */
const GPtrArray *recording_rows(const char *recording, const char *file, const char *separator);

/* One run of a job. Times count from the recording's first submission. */
typedef struct {
    const char *key;    /* the job's id, then " (run 2)" and so on */
    gint64 start, wait; /* GPUSIM_NO_TIME if it never started */
    const char *nodes, *gpus;
    const char *job_id;
    gint64 submit; /* or when it was requeued */
} Start;

/* What Slurm did, as an array of Start. `gpus` is empty where the recording has no gpus.tsv. */
const GArray *recorded_starts(const char *recording);

/* The same from the `slurm` policy, with starts, nodes, priorities and flags hidden from it. Its timers have
 * the phase that they had in `timers_of`. `changes` are --set lines, or NULL. */
const GArray *simulated_starts(const char *recording, const char *timers_of, const char *const *changes);

/* The same with the recording's own timers, moved by some seconds. */
const GArray *shifted_starts(const char *recording, int shift_s, const char *const *changes);

/* The run with this key; one that never started if there is none. */
Start find_start(const GArray *starts, const char *key);
