/* What maui.cfg says about priority, fair-share and throttles, and who is let into standing reservations. */
#pragma once

#include <gpusim/cluster.h>

enum {
    MOST_WINDOWS = 24,
    MOST_GUEST_LISTS = 64, /* distinct ones among the standing reservations */
    MOST_AUDIENCES = 32,
};

/* A trace has one name for a job's group and account, and its class is its partition. */
typedef enum {
    CREDENTIAL_USER,
    CREDENTIAL_GROUP,
    CREDENTIAL_ACCOUNT,
    CREDENTIAL_CLASS,
    CREDENTIAL_KINDS,
} CredentialKind;

/* "user", "group" and so on. */
extern const char *const credential_kinds[CREDENTIAL_KINDS];

typedef enum {
    THROTTLE_JOBS,
    THROTTLE_CPUS,
    THROTTLE_NODES,
    THROTTLE_KINDS,
} ThrottleKind;

/* MAXJOB, MAXPROC and MAXNODE. */
extern const char *const throttle_keys[THROTTLE_KINDS];

/* Over the soft limit a job can only backfill. Both are 0 where there is none. */
typedef struct {
    gint64 soft, hard;
} Ceiling;

/* 0 is "not set" throughout, as in Maui. */
typedef struct {
    const char
        *name; /* "user alice", "group DEFAULT", or "class long user alice" for a user within a class */
    double priority;
    double target; /* percent of all usage */
    int bound;     /* 1 if the target is only a floor, -1 if only a ceiling */
    Ceiling throttles[THROTTLE_KINDS];
} Credential;

typedef enum {
    CHARGE_NOTHING,
    CHARGE_CPUS,
    CHARGE_LARGEST_SHARE, /* of the cluster's CPUs or memory, counted in CPUs */
} Charge;

typedef struct {
    /* Each weight is multiplied by that of its component. */
    double minute_weight, expansion_weight;
    double priority_weights[CREDENTIAL_KINDS], share_weights[CREDENTIAL_KINDS];
    gint64 least_limit_s;
    gboolean allows_negative;

    Charge charge;
    gboolean is_relative; /* a shortfall counts as a part of the target, not in percentage points */
    gint64 window_s;
    guint windows;
    double decay;

    GPtrArray *credentials; /* of Credential, in the order read */
    GHashTable *index;      /* the same by name */
} MauiRules;

MauiRules *maui_rules_new(void);
void maui_rules_free(MauiRules *rules);

/* What is set for a name, with what [DEFAULT] sets for the rest. `prefix` is "user", or "class long user". */
Credential maui_credential(const MauiRules *rules, const char *prefix, const char *name);

/* The index of a job's audience in the cluster's. Any of the three may admit it to a standing reservation. */
guint cluster_find_audience(const GpusimCluster *cluster, const char *class_name, const char *user,
                            const char *group);

/* The guest lists that hold a name, as a bit for each. */
guint64 cluster_lists_with(const GpusimCluster *cluster, CredentialKind kind, const char *name);
