/* Limits of the site's files that the record breaks. A listing shows the day on which it was taken, so such a
 * limit was most likely set or lowered since. */
#include "analysis/causes/cause.h"
#include "analysis/causes/scopes.h"

#include <math.h>

typedef struct {
    guint starts; /* that pass the limit */
    double peak;
    gint64 last;
} Breaches;

static Breaches find_breaches(const History *history, const GArray *places, const Holding *holdings,
                              Resource resource, double limit)
{
    Breaches breaches = {0};
    for (guint i = 0; i < places->len; i++) {
        guint place = g_array_index(places, guint, i);
        if (holdings[place].held[resource] > limit + 1e-6 &&
            history->stays[place].start >= history->period.from)
            breaches = (Breaches){breaches.starts + 1, MAX(breaches.peak, holdings[place].held[resource]),
                                  history->stays[place].start};
    }
    return breaches;
}

static void check_limit(Inquiry *inquiry, const ScopeView *view, const Owner *owner, Resource resource)
{
    double limit = owner_stated_limit(owner, inquiry->schedule->cluster, resource);
    if (isnan(limit))
        return;
    /* If the replay passes it too, another limit overrides it or it counts in another way. */
    Breaches real = find_breaches(inquiry->real, owner->real, view->real, resource, limit);
    if (real.starts < 2 ||
        find_breaches(inquiry->replayed, owner->replayed, view->replayed, resource, limit).starts > 0)
        return;

    TimeRange period = inquiry->real->period;
    gboolean held_later = period.to - real.last > (period.to - period.from) / 10;
    TimeRange lifted = {GPUSIM_NO_TIME, held_later ? real.last + 1 : GPUSIM_NO_TIME};
    g_autofree char *stated = format_amount(resource, limit);
    causes_add(
        inquiry->contradictions, "limit",
        g_strdup_printf("The site's files give %s %s a limit of %s, but %u starts pass it, up to %.0f. %s",
                        owner->scope->owner == PARTY_PARTITION ? "partition" : owner->scope->entity,
                        owner->name, stated, real.starts, real.peak,
                        held_later ? "It holds only after the last of them." : "It is dropped."),
        owner_format_limit(owner, inquiry->schedule, resource, -1, lifted), "sacctmgr show transactions");
}

void find_broken_limits(Inquiry *inquiry)
{
    const Accounting *accounting = &inquiry->schedule->cluster->accounting;
    if (!accounting->enforces_limits || accounting->qos->len + accounting->associations->len == 0)
        return;
    for (const LimitScope *scope = limit_scopes; scope->entity != NULL; scope++) {
        g_autoptr(ScopeView) view =
            scope_view_new(scope, inquiry->schedule, inquiry->real, inquiry->replayed);
        for (guint i = 0; i < view->owners->len; i++)
            for (Resource resource = 0; resource < LIMITED_RESOURCES; resource++)
                check_limit(inquiry, view, &g_array_index(view->owners, Owner, i), resource);
    }
}
