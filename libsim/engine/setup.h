/* A policy with its options, and what it asks of the engine. */
#pragma once

#include "model/cluster.h"

#include <gpusim/controller.h>

struct GpusimPolicy {
    GpusimPolicyClass kind;
    char *spec;
    GHashTable *values; /* option -> text, for those given */
};

/* In the order of the `order` option's choices. */
typedef enum {
    ORDER_CONFIGURED,
    ORDER_SUBMIT,
    ORDER_TRACE,
    ORDER_SHORTEST,
} Order;

struct GpusimSetup {
    const GpusimPolicy *policy;
    const GpusimCluster *cluster;
    Warnings *notes;
    guint32 seed;
    gint64 first_submit;

    /* What the policy asks for. */
    Order order;
    guint jobs_per_gpu;
    double busy;
    gboolean stretch_limits;
    gint64 timers_start; /* GPUSIM_NO_TIME if it has none */
    gboolean preempts;
    gboolean resumes;
    gboolean follow_record;
};

/* Lets the policy begin. */
void setup_begin(GpusimSetup *setup, gpointer state);
