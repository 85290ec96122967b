/* Times in which a pool was smaller than the configuration says: its use keeps under a level, and waiting
 * jobs start just when others end. This needs no node lists, and cannot tell which nodes were away. */
#include "analysis/causes/cause.h"
#include "analysis/causes/plateau.h"
#include "analysis/causes/pools.h"

#include <math.h>

#define FEWEST_VOTES 3.0
#define MARGIN_OVER_CHANCE 1.2
/* The model has the absence already if no more of the replay's starts pass its level. */
#define SHARE_OF_BREACHES 0.05

/* With `own`, a job that follows another of its user is no witness, since a limit may have held it. */
static GArray *gather_sightings(const History *history, const Pool *pool, const Holding *own)
{
    GArray *sightings = g_array_sized_new(FALSE, FALSE, sizeof(Sighting), pool->stays->len);
    for (guint i = 0; i < pool->stays->len; i++) {
        Stay *stay = pool->stays->pdata[i];
        double held = ceil(stay->busy - 1e-6);
        Sighting sighting = {stay, stay->size, held, .freed = stay->busy + stay->freed - held};
        sighting.is_witness = stay_is_witness(history, stay) &&
                              stay->busy + stay->freed <= pool->node_count + 1e-6 &&
                              (own == NULL || own[stay - history->stays].freed[RESOURCE_JOBS] < 0.5);
        g_array_append_val(sightings, sighting);
    }
    return sightings;
}

static GArray *find_levels(const History *history, guint pool, const GArray *sightings, double cost)
{
    return find_plateaus(history, sightings,
                         (PlateauRules){cost, .miss_cost = 0.1, .breach_cost = 3, .slack = 0.15,
                                        .known_level = history->pools[pool].node_count});
}

/* Nodes that are kept for a wide job, or left partly empty, look absent too. The replay shows how much so. */
static double find_least_votes(const Inquiry *inquiry, guint pool)
{
    if (inquiry->schedule->cluster->outages->len > 0) /* then the replay's absences are real */
        return FEWEST_VOTES;
    g_autoptr(GArray) sightings = gather_sightings(inquiry->replayed, &inquiry->replayed->pools[pool], NULL);
    g_autoptr(GArray) by_chance = find_levels(inquiry->replayed, pool, sightings, FEWEST_VOTES);
    double votes = FEWEST_VOTES;
    for (guint i = 0; i < by_chance->len; i++)
        votes = MAX(votes, MARGIN_OVER_CHANCE * g_array_index(by_chance, Plateau, i).votes);
    return MIN(votes, 4 * FEWEST_VOTES);
}

void find_usable_sizes(Inquiry *inquiry)
{
    const History *real = inquiry->real;
    g_autofree guint *users = g_new(guint, real->count + 1);
    for (guint i = 0; i < real->count; i++)
        users[i] = real->stays[i].job->user;
    g_autofree Holding *own = history_find_holdings(real, users);
    for (guint pool = 0; pool < real->pool_count; pool++) {
        g_autoptr(GArray) sightings = gather_sightings(real, &real->pools[pool], own);
        g_autoptr(GArray) plateaus = find_levels(real, pool, sightings, FEWEST_VOTES);
        for (guint i = 0; i < plateaus->len; i++) {
            const Plateau *plateau = &g_array_index(plateaus, Plateau, i);
            for (guint place = plateau->first; place <= plateau->last; place++)
                g_array_index(sightings, Sighting, place).stay->usable = plateau->level;
        }
    }
}

/* How long a job that is running at some moment goes on, on average over the nodes. */
static double mean_remaining_s(const Pool *pool)
{
    double work = 1;
    double remaining = 0;
    for (guint i = 0; i < pool->stays->len; i++) {
        const Stay *stay = pool->stays->pdata[i];
        double run_s = (double)(stay->end - stay->start);
        work += stay->size * run_s;
        remaining += stay->size * run_s * run_s / 2;
    }
    return remaining / work;
}

static gboolean replay_passes(const Pool *pool, TimeRange range, double level)
{
    guint first = pool_first_start(pool, range.from);
    guint after = pool_first_start(pool, range.to);
    guint breaches = 0;
    for (guint i = first; i < after; i++)
        breaches += ((const Stay *)pool->stays->pdata[i])->busy > level + 1e-6;
    return breaches > SHARE_OF_BREACHES * (after - first);
}

/* From the last start that passes the level to the next, but not far beyond the votes, and not into the
 * votes for another level. */
static TimeRange find_range(const GArray *sightings, const GArray *plateaus, guint index)
{
    const Sighting *all = (const Sighting *)sightings->data;
    const Plateau *plateau = &g_array_index(plateaus, Plateau, index);
    gint64 first = all[plateau->first].stay->start;
    gint64 last = all[plateau->last].stay->start;
    guint from = MAX(MAX(1, plateau->from) - 1, index > 0 ? plateau[-1].last : 0);
    guint until = MIN(plateau->until, index + 1 < plateaus->len ? plateau[1].first : sightings->len - 1);
    return (TimeRange){MAX(all[from].stay->start, first - (last - first) / 2),
                       MIN(all[until].stay->start, last + (last - first) / 2)};
}

/* The waiting of as many jobs as the absent nodes could have held. */
static double find_waiting_s(const Pool *pool, const Plateau *plateau, TimeRange range)
{
    double jobs = (pool->node_count - plateau->level) / plateau->mean_amount;
    return MIN(pool_waiting_s(pool, range.from, range.to), jobs * (double)(range.to - range.from));
}

static void find_in_pool(const Inquiry *inquiry, guint index, double coarseness, double lead,
                         GPtrArray *causes)
{
    const Pool *pool = &inquiry->real->pools[index];
    g_autoptr(GArray) sightings = gather_sightings(inquiry->real, pool, NULL);
    g_autoptr(GArray) plateaus =
        find_levels(inquiry->real, index, sightings, coarseness * find_least_votes(inquiry, index));
    gint64 lead_s = (gint64)(lead * mean_remaining_s(pool));
    for (guint i = 0; i < plateaus->len; i++) {
        const Plateau *plateau = &g_array_index(plateaus, Plateau, i);
        TimeRange range = find_range(sightings, plateaus, i);
        if (plateau->level >= pool->node_count || range.to <= range.from ||
            !replay_passes(&inquiry->replayed->pools[index], range, plateau->level))
            continue;
        guint away = pool->node_count - (guint)plateau->level;
        g_autofree Bitset *nodes = pool_pick_nodes(pool, inquiry->schedule->cluster, away);
        gint64 from = plateau->from == 0 && i == 0 ? MIN(range.from, replay_start(inquiry->schedule->trace))
                                                   : range.from - lead_s;
        GpusimCause *cause = causes_add(
            causes, "idle-nodes",
            g_strdup_printf(
                "Jobs used about %.0f of %u nodes at most, and %u waited until others ended. So %u %s "
                "away; the names are a guess.",
                plateau->level, pool->node_count, plateau->witnesses, away, away == 1 ? "was" : "were"),
            format_drain(inquiry->schedule, nodes, from, range.to), "sacctmgr -P show event");
        cause->from = from;
        cause->to = range.to;
        cause->share = inquiry_share(inquiry, find_waiting_s(pool, plateau, range));
    }
}

void find_absences(const Inquiry *inquiry, double coarseness, double lead, GPtrArray *causes)
{
    for (guint pool = 0; pool < inquiry->real->pool_count; pool++)
        find_in_pool(inquiry, pool, coarseness, lead, causes);
    causes_keep_largest_events(causes);
}
