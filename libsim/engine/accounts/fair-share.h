/* Decayed usage by association, and the fair-share factors that follow from it. */
#pragma once

#include "engine/accounts/clients.h"

typedef struct FairShare FairShare;

/* Starts from the usage that sshare listed. `now` is the time of an update. */
FairShare *fair_share_new(const Clients *clients, gint64 now);
FairShare *fair_share_copy(const FairShare *fair_share);
void fair_share_free(FairShare *fair_share);

/* Adds usage from a time that is over. */
void fair_share_add_past(FairShare *fair_share, guint association, double rate, gint64 from, gint64 until);

/* Changes how fast an association uses the cluster, as a job starts or ends. */
void fair_share_change_rate(FairShare *fair_share, guint association, double change, gint64 now);

/* Decays usage and adds what has accrued, up to a time that is a whole number of periods on. */
void fair_share_accrue(FairShare *fair_share, gint64 time);

/* A user association's factor, from 0 to 1, as of the last fair_share_accrue(). */
double fair_share_get_factor(FairShare *fair_share, guint association);
