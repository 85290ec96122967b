/* Decayed usage by association, and the fair-share factors that follow from it. */
#pragma once

#include "engine/accounts/clients.h"

/* One association. */
typedef struct {
    int parent;                  /* the account whose children it competes with */
    guint first_child, children; /* in `order` */
    gboolean is_user, follows_parent;
    double share;            /* of its siblings' shares and its own */
    double own_usage, usage; /* without and with its descendants' */
    double rate, recent;     /* billing per second, and what that has added since the last update */
    gint64 since;
    double level;                  /* Fair Tree's */
    double total_share, effective; /* the classic algorithm's */
    double factor;
} Standing;

typedef struct {
    const PriorityRules *rules;
    Standing *standings;
    guint *order; /* each account's children, best first */
    guint count, users;
    gint64 updated;
} FairShare;

void fair_share_init(FairShare *fair_share, const Clients *clients, gint64 now);
void fair_share_clear(FairShare *fair_share);

/* Adds usage from a time that is over. */
void fair_share_add_past(FairShare *fair_share, guint association, double rate, gint64 from, gint64 until);

/* Changes how fast an association uses the cluster, as a job starts or ends. */
void fair_share_change_rate(FairShare *fair_share, guint association, double change, gint64 now);

/* Decays usage and adds what has accrued, up to a time that is a whole number of periods on. */
void fair_share_accrue(FairShare *fair_share, gint64 time);

/* Works out the factors from the usage. */
void fair_share_rank(FairShare *fair_share);
