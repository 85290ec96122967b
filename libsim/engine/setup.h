/* A policy with its options, and what it asks of the engine. */
#pragma once

#include "base/diagnostics.h"

#include <gpusim/policy.h>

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
    Warnings *notes;
    Order order;
    guint jobs_per_gpu;
    double busy;
    gboolean stretch_limits;
    gboolean resumes;
    gboolean follow_record;
};

/* Lets the policy begin. */
void setup_init(GpusimSetup *setup, const GpusimPolicy *policy, gpointer state, Warnings *notes);
