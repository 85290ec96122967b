/* All the checks together. Each relies on those before it having passed. */
#include "checks.h"

char *check_outcome(const Outcome *outcome, Evidence *evidence)
{
    evidence->schedules++;
    char *breach = check_jobs(outcome, evidence);
    if (breach == NULL)
        breach = check_capacity(outcome);
    if (breach == NULL)
        breach = check_ends(outcome, evidence);
    if (breach == NULL)
        breach = check_order(outcome);
    if (breach == NULL)
        breach = check_reservations(outcome, evidence);
    if (breach == NULL)
        breach = check_shared_heads(outcome, evidence);
    return breach;
}
