/* A simulation that the caller drives. */
#pragma once

#include "engine/stepping/journal.h"

#include <gpusim/simulation.h>

/* What a simulation shares with its copies. It does not change once it is set up. */
typedef struct {
    gint owners;
    const GpusimCluster *cluster;
    const GpusimTrace *trace; /* as it was given */
    const GpusimPolicy *policy;
    GpusimSimulateOptions options;

    GArray *submitted;     /* of GpusimJobSpec */
    GStringChunk *text;    /* theirs, and that of the options */
    LongerTrace *longer;   /* the trace with its later arrivals, or NULL if it has none */
    GpusimTrace *extended; /* the trace with those jobs, or NULL if there are none */
    Journal *origin;       /* NULL if the policy cannot be copied */
} Basis;

struct GpusimSimulation {
    Basis *basis;
    Journal *journal;
    gint64 wake;
    gint64 early_time;        /* of the last decision before the replay began, or GPUSIM_NO_TIME */
    GpusimSchedule *schedule; /* once it is finished */
};

static inline gboolean driver_has_begun(const GpusimSimulation *driver)
{
    return driver->journal->log_size > 0;
}

/* Fails if it is finished, or its policy has committed a fault. */
gboolean driver_can_go_on(const GpusimSimulation *driver, GError **error);
