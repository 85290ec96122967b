/* A policy with its options, and what it asks of the engine. */
#pragma once

#include "model/cluster.h"
#include "model/trace.h"

#include <gmodule.h>
#include <gpusim/controller.h>
#include <gpusim/release.h>
#include <gpusim/stops.h>

struct GpusimPolicy {
    GpusimPolicyClass kind;
    const GpusimPolicyClass *base; /* that makes the passes, if `kind` does not */
    GModule *plugin;               /* that `kind` comes from, or NULL */
    char *spec;
    GHashTable *values; /* option -> text, for those given */
    gboolean is_plain;  /* replay with no shortcuts; only tests set it */
};

/* In the order of the `order` option's choices. */
typedef enum {
    ORDER_CONFIGURED,
    ORDER_SUBMIT,
    ORDER_TRACE,
    ORDER_SHORTEST,
} Order;

/* Whose callback answers: the policy's own or else its base's. `kind` is NULL if neither has one. */
typedef struct {
    const GpusimPolicyClass *kind;
    gpointer state;
} Hook;

typedef struct {
    Hook schedule, rank_job, rank_node, predict_s, job_ended, rank_placement;
} Hooks;

struct GpusimSetup {
    const GpusimPolicy *policy;
    const GpusimCluster *cluster;
    Warnings *notes;
    guint32 seed;
    gint64 first_submit;
    ReleaseChoice release;
    gpointer state, base_state; /* the policy's */
    Hooks hooks;

    /* What the policy asks for. */
    Order order;
    guint jobs_per_gpu;
    double busy;
    gboolean stretch_limits;
    gint64 timers_start; /* GPUSIM_NO_TIME if it has none */
    gboolean preempts;
    Checkpoint checkpoint; /* of the jobs that no what-if gives one */
    gboolean follow_record;
};

ReleaseChoice choose_release(const GpusimPolicy *policy, const GpusimCluster *cluster,
                             const GpusimTrace *trace);

/* Let the policy begin, and end. */
void setup_begin(GpusimSetup *setup);
void setup_end(GpusimSetup *setup);

/* Whether the policy says how to copy its state. Only then may setup_copy() be called. */
gboolean setup_can_be_copied(const GpusimSetup *setup);
void setup_copy(GpusimSetup *copy, const GpusimSetup *setup, Warnings *notes);

static inline gboolean setup_has_timers(const GpusimSetup *setup)
{
    return setup->timers_start != GPUSIM_NO_TIME;
}

/* Whether the policy ranks a job only as it joins the queue. */
static inline gboolean setup_ranks_once(const GpusimSetup *setup)
{
    const GpusimPolicyClass *ranking = setup->hooks.rank_job.kind;
    return ranking != NULL && ranking->has_fixed_ranks && setup->hooks.predict_s.kind == NULL;
}

/* Whether the policy is asked about each waiting job before each pass. */
static inline gboolean setup_judges_each_job(const GpusimSetup *setup)
{
    return (setup->hooks.rank_job.kind != NULL && !setup_ranks_once(setup)) ||
           setup->hooks.predict_s.kind != NULL;
}
