/* Maui's priority: time waited, the priorities of a job's credentials, and how far those are from their
 * targets. */
#pragma once

#include "engine/accounts/clients.h"

typedef struct MauiPriority MauiPriority;

MauiPriority *maui_priority_new(const Clients *clients);
MauiPriority *maui_priority_copy(const MauiPriority *maui);
void maui_priority_free(MauiPriority *maui);

double maui_priority_of(MauiPriority *maui, guint client, gint64 waited_s, double limit_s, gint64 now);

/* Whether a job that has waited longer never has a lower priority than one that is otherwise the same. */
gboolean maui_priority_rises_with_age(const MauiPriority *maui);

/* Counts a run's usage in with a sign of 1, and out again with -1. */
void maui_priority_count_run(MauiPriority *maui, const Client *client, const JobSize *size, gint64 now,
                             int sign);

/* Adds the usage of a time before the replay. */
void maui_priority_add_past(MauiPriority *maui, const Client *client, const JobSize *size, gint64 from,
                            gint64 until);
