/* Limits that the configuration lacks: somebody never passes an amount, and their jobs wait beside idle nodes
 * until one of their own ends. Jobs that depend on each other look the same, and wait the same. */
#include "analysis/causes/cause.h"
#include "analysis/causes/plateau.h"
#include "analysis/causes/scopes.h"
#include "base/duration.h"
#include "base/words.h"

#include <math.h>

/* A limit with dates lasts for a week at least, or for this share of a shorter history. A shorter one would
 * only copy what became of a few jobs. */
#define LEAST_SHARE_OF_HISTORY 0.25
#define FEWEST_VOTES_WITH_DATES 3

/* Somebody who holds less of what is in use seldom gets the nodes of their own last job by chance, so that is
 * evidence even on a full machine. */
#define MINOR_SHARE 0.25

/* A limit that may hold. */
typedef struct {
    const ScopeView *view;
    const Owner *owner;
    Resource resource;
    double votes;
} Suspect;

static gboolean is_for_each(const LimitScope *scope)
{
    return scope->owner != scope->holder;
}

/* The jobs of many users wait for many reasons, so those that a common limit misses count little against it.
 */
static PlateauRules rules_for(const History *history, const LimitScope *scope)
{
    double cost = CLAMP(history->count / 100.0, 0.4, 3.5);
    return (PlateauRules){MAX(0.9, scope->owner == PARTY_USER ? cost : 2 * cost),
                          is_for_each(scope) ? 0.02 : 0.5, .breach_cost = INFINITY};
}

static GArray *gather_sightings(const History *history, const Suspect *suspect)
{
    const GArray *places = suspect->owner->real;
    GArray *sightings = g_array_sized_new(FALSE, FALSE, sizeof(Sighting), places->len);
    for (guint i = 0; i < places->len; i++) {
        Stay *stay = &history->stays[g_array_index(places, guint, i)];
        const Holding *holding = &suspect->view->real[stay - history->stays];
        Sighting sighting = {stay, stay->amounts[suspect->resource], holding->held[suspect->resource],
                             .freed = holding->freed[suspect->resource]};
        const Pool *pool = &history->pools[stay->pool];
        gboolean is_minor = !is_for_each(suspect->owner->scope) &&
                            holding->held[pool->scarcest] / pool->of_node < MINOR_SHARE * stay->busy;
        sighting.is_witness =
            stay_is_witness(history, stay) && (stay->had_room || is_minor) && sighting.own > 0;
        g_array_append_val(sightings, sighting);
    }
    return sightings;
}

/* An open end is GPUSIM_NO_TIME. After a start that passes the level, the limit begins only with the first
 * job that it holds back, since a replay may start those that passed it a little later. */
static TimeRange find_dates(const GArray *sightings, const Plateau *plateau)
{
    const Sighting *all = (const Sighting *)sightings->data;
    TimeRange dates = {GPUSIM_NO_TIME, GPUSIM_NO_TIME};
    if (plateau->from > 0)
        dates.from = MAX(all[plateau->from - 1].stay->start + 1, all[plateau->first].stay->eligible);
    if (plateau->until < sightings->len)
        dates.to = all[plateau->until].stay->start;
    return dates;
}

static TimeRange closed(TimeRange dates, TimeRange widest)
{
    return (TimeRange){dates.from != GPUSIM_NO_TIME ? dates.from : widest.from,
                       dates.to != GPUSIM_NO_TIME ? dates.to : widest.to};
}

/* How many holders, such as users, have jobs that vote for the plateau. */
static guint count_holders(const History *history, const Suspect *suspect, const GArray *sightings,
                           const Plateau *plateau)
{
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    for (guint i = plateau->first; i <= plateau->last; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        if (sighting_vote(sighting, plateau->level, 0) > 0)
            g_hash_table_add(holders,
                             GUINT_TO_POINTER(suspect->view->holders[sighting->stay - history->stays]));
    }
    return g_hash_table_size(holders);
}

static gboolean has_dates(TimeRange dates)
{
    return dates.from != GPUSIM_NO_TIME || dates.to != GPUSIM_NO_TIME;
}

static gboolean has_all_jobs(const History *history, const Owner *owner)
{
    return owner->real->len > 0.9 * history->count;
}

/* Dates can be found to suit almost any peak, and over a short time somebody is always at the highest. */
static gboolean is_credible(const History *history, const Suspect *suspect, const GArray *sightings,
                            const Plateau *plateau)
{
    TimeRange dates = find_dates(sightings, plateau);
    TimeRange range = closed(dates, history->period);
    double least_s =
        MIN(7 * DAY_S, LEAST_SHARE_OF_HISTORY * (double)(history->period.to - history->period.from));
    gboolean for_each = is_for_each(suspect->owner->scope);
    if (has_dates(dates) && (plateau->votes < FEWEST_VOTES_WITH_DATES ||
                             (double)(range.to - range.from) < (for_each ? 3 : 1) * least_s))
        return FALSE;
    return !for_each || count_holders(history, suspect, sightings, plateau) > 1 ||
           !(has_dates(dates) || has_all_jobs(history, suspect->owner));
}

static GArray *find_credible_plateaus(const History *history, const Suspect *suspect, const GArray *sightings)
{
    GArray *plateaus = find_plateaus(history, sightings, rules_for(history, suspect->owner->scope));
    for (guint i = plateaus->len; i-- > 0;)
        if (!is_credible(history, suspect, sightings, &g_array_index(plateaus, Plateau, i)))
            g_array_remove_index(plateaus, i);
    return plateaus;
}

/* What one holder has running and waiting, while the owner's jobs are gone through in order of time. */
typedef struct {
    double held, waiting, wanted;
    gint64 since, last_held_back;
} Ledger;

enum {
    JOB_ARRIVES = JOB_STARTS + 1
};

/* Returns the waiting at the limit, and notes in each stay until when it was held back. */
static double hold_back(const History *history, const Suspect *suspect, double level, TimeRange dates)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    guint last_holder = 0;
    for (guint i = 0; i < suspect->owner->real->len; i++) {
        guint place = g_array_index(suspect->owner->real, guint, i);
        const Stay *stay = &history->stays[place];
        events_add_span(events, place, stay->start, stay->end);
        if (stay->ready < stay->start && stay->end > stay->start)
            g_array_append_vals(events, &(Event){stay->ready, JOB_ARRIVES, place}, 1);
        last_holder = MAX(last_holder, suspect->view->holders[place]);
    }
    events_sort(events);
    g_autofree Ledger *ledgers = g_new0(Ledger, last_holder + 1);
    double waited_s = 0;
    for (const Event *event = (Event *)events->data; event < (Event *)events->data + events->len; event++) {
        Stay *stay = &history->stays[event->subject];
        Ledger *own = &ledgers[suspect->view->holders[event->subject]];
        double amount = stay->amounts[suspect->resource];
        double length_s = overlap_s(dates, own->since, event->time);
        if (own->waiting > 0 && own->held + own->wanted / own->waiting > level + 1e-6 && length_s > 0) {
            waited_s += own->waiting * length_s;
            own->last_held_back = event->time;
        }
        own->since = event->time;
        double joins = event->kind == JOB_ARRIVES                               ? 1
                       : event->kind == JOB_STARTS && stay->ready < stay->start ? -1
                                                                                : 0;
        own->waiting += joins;
        own->wanted += joins * amount;
        own->held += event->kind == JOB_STARTS ? amount : event->kind == JOB_ENDS ? -amount : 0;
        if (event->kind == JOB_STARTS)
            stay->ready = MAX(stay->ready, own->last_held_back);
    }
    return waited_s;
}

static gboolean replay_passes(const History *replayed, const Suspect *suspect, double level, TimeRange dates)
{
    for (guint i = 0; i < suspect->owner->replayed->len; i++) {
        guint place = g_array_index(suspect->owner->replayed, guint, i);
        gint64 start = replayed->stays[place].start;
        if (start >= dates.from && start < dates.to &&
            suspect->view->replayed[place].held[suspect->resource] > level + 1e-6)
            return TRUE;
    }
    return FALSE;
}

static char *describe(const Suspect *suspect, const Plateau *plateau, guint holders, gboolean is_dated)
{
    const LimitScope *scope = suspect->owner->scope;
    g_autofree char *amount = format_amount(suspect->resource, plateau->level);
    g_autofree char *whose =
        is_for_each(scope)
            ? g_strdup_printf(" of %u %s%s", holders, scope->holder == PARTY_USER ? "user" : "account",
                              plural(holders))
            : g_strdup("");
    return g_strdup_printf(
        "%s %s %s more than %s%s, and %u job%s%s waited at that mark for one of their own to end.%s",
        scope->subject, suspect->owner->name, is_for_each(scope) ? "has" : "never has", amount,
        is_dated ? " in this time" : "", plateau->witnesses, plural(plateau->witnesses), whose,
        scope->owner == PARTY_USER ? " That is a limit, or jobs that depend on each other." : "");
}

static GArray *list_jobs(const Inquiry *inquiry, const Owner *owner, TimeRange dates)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < owner->real->len; i++) {
        const Stay *stay = &inquiry->real->stays[g_array_index(owner->real, guint, i)];
        if (stay->start >= dates.from && stay->start < dates.to)
            g_array_append_vals(jobs, &(guint){(guint)(stay->job - trace_job(inquiry->schedule->trace, 0))},
                                1);
    }
    return jobs;
}

static void accuse(Inquiry *inquiry, const Suspect *suspect, const GArray *sightings, const Plateau *plateau)
{
    const History *real = inquiry->real;
    TimeRange dates = find_dates(sightings, plateau);
    TimeRange range = closed(dates, (TimeRange){G_MININT64, G_MAXINT64});
    guint holders = count_holders(real, suspect, sightings, plateau);
    for (guint i = plateau->first; i <= plateau->last; i++)
        g_array_index(sightings, Sighting, i).stay->is_explained |=
            (sighting_vote(&g_array_index(sightings, Sighting, i), plateau->level, 0) > 0);
    double waited_s = hold_back(real, suspect, plateau->level, range);
    if (!replay_passes(inquiry->replayed, suspect, plateau->level, range))
        return;

    g_autofree char *finding = describe(suspect, plateau, holders, has_dates(dates));
    double stated = owner_stated_limit(suspect->owner, inquiry->schedule->cluster, suspect->resource);
    const char *command = suspect->owner->scope->owner >= PARTY_QOS
                              ? "sacctmgr -P show qos > qos.txt"
                              : "sacctmgr -P show assoc > assoc.txt; sacctmgr -P show qos > qos.txt";
    GpusimCause *cause =
        isnan(stated) || !inquiry->schedule->cluster->accounting.enforces_limits
            ? causes_add(inquiry->limits, "limit", g_steal_pointer(&finding),
                         owner_format_limit(suspect->owner, inquiry->schedule, suspect->resource,
                                            plateau->level, dates),
                         command)
            : causes_add(inquiry->contradictions, "limit",
                         g_strdup_printf("%s The site's files put that limit at %.0f.", finding, stated),
                         NULL, command);
    cause->share = inquiry_share(inquiry, waited_s);
    g_hash_table_insert(inquiry->limited_jobs, cause, list_jobs(inquiry, suspect->owner, range));
}

/* Returns the votes for the suspect's plateaus. With `accuses`, they become causes. */
static double examine(Inquiry *inquiry, const Suspect *suspect, gboolean accuses)
{
    g_autoptr(GArray) sightings = gather_sightings(inquiry->real, suspect);
    guint handovers = 0;
    for (guint i = 0; i < sightings->len; i++)
        handovers += g_array_index(sightings, Sighting, i).is_witness &&
                     g_array_index(sightings, Sighting, i).freed > 0;
    g_autoptr(GArray) plateaus =
        handovers >= 2 ? find_credible_plateaus(inquiry->real, suspect, sightings) : NULL;
    double votes = 0;
    for (guint i = 0; plateaus != NULL && i < plateaus->len; i++) {
        votes += g_array_index(plateaus, Plateau, i).votes -
                 rules_for(inquiry->real, suspect->owner->scope).plateau_cost / 2;
        if (accuses)
            accuse(inquiry, suspect, sightings, &g_array_index(plateaus, Plateau, i));
    }
    return votes;
}

/* A group with nearly all jobs that keeps under an amount of hardware shows a smaller machine just as well.
 * A limit on nodes counts each once, however many jobs are on it, so it is sought only where they are not
 * shared. */
static gboolean is_possible(const Inquiry *inquiry, const Owner *owner, Resource resource)
{
    const LimitScope *scope = owner->scope;
    const GpusimCluster *cluster = inquiry->schedule->cluster;
    gboolean is_everybody = has_all_jobs(inquiry->real, owner);
    if (!can_be_named(owner->name) || (resource == RESOURCE_NODES && cluster->cpu_unit != UNIT_NODE))
        return FALSE;
    if (scope->owner == PARTY_PARTITION)
        return !is_everybody && !cluster->takes_any_partition;
    if (scope->owner == PARTY_SITE)
        return resource == RESOURCE_JOBS;
    return is_for_each(scope) || scope->owner == PARTY_USER || !is_everybody;
}

static int compare_suspects(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Suspect *)b)->votes, ((const Suspect *)a)->votes);
}

/* The best supported limit goes first, and the next has only the witnesses that it leaves. */
void find_limits(Inquiry *inquiry)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)scope_view_free);
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    for (const LimitScope *scope = limit_scopes; scope->entity != NULL; scope++) {
        ScopeView *view = scope_view_new(scope, inquiry->schedule, inquiry->real, inquiry->replayed);
        g_ptr_array_add(views, view);
        for (guint i = 0; i < view->owners->len; i++)
            for (Resource resource = 0; resource < LIMITED_RESOURCES; resource++) {
                Suspect suspect = {view, &g_array_index(view->owners, Owner, i), .resource = resource};
                if (is_possible(inquiry, suspect.owner, resource) &&
                    (suspect.votes = examine(inquiry, &suspect, FALSE)) > 0)
                    g_array_append_val(suspects, suspect);
            }
    }
    g_array_sort(suspects, compare_suspects);
    for (guint i = 0; i < suspects->len; i++)
        examine(inquiry, &g_array_index(suspects, Suspect, i), TRUE);
    causes_rank(inquiry->limits);
}
