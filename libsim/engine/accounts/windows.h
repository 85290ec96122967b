/* Maui's fair-share: usage in windows of fixed length, of which each earlier one counts for less. */
#pragma once

#include "model/maui.h"

/* What one user, group or class has used, or all of them. Zeroed, it is empty. */
typedef struct {
    double windows[MOST_WINDOWS]; /* the latest first */
    gint64 latest;                /* its number, counted from 1970 */
    double rate;                  /* of the jobs that run */
    gint64 since;
} Ledger;

/* Adds usage from a time that is over. */
void ledger_add(Ledger *ledger, const MauiRules *rules, double rate, gint64 from, gint64 until);

void ledger_change_rate(Ledger *ledger, const MauiRules *rules, double change, gint64 now);

/* The decayed sum. */
double ledger_total(Ledger *ledger, const MauiRules *rules, gint64 now);
