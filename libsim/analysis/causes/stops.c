/* Stops: no job starts although jobs wait beside idle nodes, and then many start at once. */
#include "analysis/causes/cause.h"

#include "base/duration.h"

enum {
    /* A stop is longer than the scheduler ever takes: some lags, and two cycles of backfill. */
    LAGS_PER_STOP = 4,
    SHORTEST_S = MINUTE_S,
    /* Nodes come back over some minutes. */
    LONGEST_RESTART_S = 10 * MINUTE_S,
    /* One user's job or two may have been held by that user. */
    FEWEST_JOBS_OF_ONE_USER = 3,
    MOST_STAFF = 6,
    MOST_TESTS = 500,
};

/* A stop with less of the waiting is left out. */
#define LEAST_SHARE 0.001

/* Shares of a pool. */
#define USED_BY_STAFF 0.2 /* at most, for tests during a stop */
#define NEARLY_EMPTY 0.1
#define LEAST_RUSH 0.2 /* unless the pool was nearly empty */

/* The jobs that had been waiting and start together, at the end of what may be a stop. */
typedef struct {
    guint first, after; /* in the pool's stays */
    guint jobs;
    gboolean has_several_users;
    double size;
    gint64 first_ready, longest_limit_s;
    gint64 first_end; /* by its limit, of any of them, had it started when it became ready */
} Rush;

static Rush find_rush(const History *history, const Pool *pool, guint first, gint64 quiet_s)
{
    Stay *const *stays = (Stay *const *)pool->stays->pdata;
    gint64 time = stays[first]->start;
    gint64 length_s = MAX(history->lag_s, MIN(LONGEST_RESTART_S, quiet_s / 20));
    Rush rush = {.first = first, .first_ready = time, .first_end = G_MAXINT64};
    for (rush.after = first; rush.after < pool->stays->len && stays[rush.after]->start <= time + length_s;
         rush.after++) {
        const Stay *stay = stays[rush.after];
        if (!stay_is_witness(history, stay) || stay->ready > time - LAGS_PER_STOP * history->lag_s)
            continue;
        rush.jobs++;
        rush.has_several_users |= stay->job->user != stays[first]->job->user;
        rush.size += stay->size;
        rush.first_ready = MIN(rush.first_ready, stay->ready);
        rush.longest_limit_s = MAX(rush.longest_limit_s, stay->limit_s);
        rush.first_end = MIN(rush.first_end, stay->ready + stay->limit_s);
    }
    return rush;
}

/* The place of the last start before a stop that ends at `first`, or -1. Staff test the machine during a
 * stop, so it passes over the new jobs of a few users, as far as that leaves the most idle time. */
static int find_last_start(const Pool *pool, guint first)
{
    Stay *const *stays = (Stay *const *)pool->stays->pdata;
    const Stay *waited = stays[first];
    Name staff[MOST_STAFF + 1];
    guint staff_count = 0;
    int best = (int)first - 1;
    double work = 0;
    double most_idle = 0;
    for (int last = best; last >= 0 && last + MOST_TESTS > (int)first; last--) {
        const Stay *stay = stays[last];
        double idle =
            USED_BY_STAFF * pool->node_count * (double)(waited->start - MAX(stay->start, waited->ready)) -
            work;
        best = idle > most_idle ? last : best;
        most_idle = MAX(most_idle, idle);
        guint member = 0;
        for (staff[staff_count] = stay->job->user; staff[member] != stay->job->user;)
            member++;
        staff_count += member == staff_count;
        if (stay->eligible <= waited->ready || stay->job->user == waited->job->user ||
            staff_count > MOST_STAFF)
            break;
        work += stay->size * (double)(stay->end - stay->start);
    }
    return best;
}

/* Jobs that start while earlier ones may still run, and end well before the stop does, are no tests: they
 * fill the nodes that drain for it. */
static int pass_backfilled(const Pool *pool, int last, guint first)
{
    Stay *const *stays = (Stay *const *)pool->stays->pdata;
    gint64 reach = last >= 0 ? stays[last]->start + stays[last]->limit_s : G_MININT64;
    for (; last + 1 < (int)first && stays[last + 1]->start <= reach && reach < stays[first]->start; last++)
        reach = MAX(reach, stays[last + 1]->start + stays[last + 1]->limit_s);
    return last;
}

/* What the jobs up to the last start did afterwards. */
typedef struct {
    gint64 reach;      /* the latest end that their limits allowed */
    gint64 last_end;   /* before the rush */
    double still_busy; /* shortly before the rush */
} Tail;

static Tail follow_tail(const Pool *pool, int last, gint64 shortly_before, gint64 rush_time, gint64 longest_s)
{
    Stay *const *stays = (Stay *const *)pool->stays->pdata;
    Tail tail = {G_MININT64, G_MININT64, 0};
    for (int i = last; i >= 0 && stays[i]->start + longest_s >= stays[last]->start; i--) {
        tail.reach = MAX(tail.reach, MAX(stays[i]->end, stays[i]->start + stays[i]->limit_s));
        tail.last_end = stays[i]->end <= rush_time + 1 ? MAX(tail.last_end, stays[i]->end) : tail.last_end;
        tail.still_busy += stays[i]->end > shortly_before ? stays[i]->size : 0;
    }
    return tail;
}

/* Whether the model has the whole pool out of service at a time. */
static gboolean is_known(const Inquiry *inquiry, const Pool *pool, gint64 time)
{
    const GpusimCluster *cluster = inquiry->schedule->cluster;
    g_autofree Bitset *closed = find_closed_nodes(cluster, time);
    guint open = 0;
    BITSET_FOREACH (node, pool->nodes, cluster->node_count)
        open += !bitset_has(closed, node);
    return open <= NEARLY_EMPTY * pool->node_count;
}

static char *format_reservation(const Inquiry *inquiry, const Pool *pool, gint64 from, gint64 until)
{
    g_autofree char *nodes = format_nodes(inquiry->schedule->cluster, pool->nodes);
    g_autofree char *start = format_time(inquiry->schedule->trace, from);
    g_autofree char *end = format_time(inquiry->schedule->trace, until);
    return g_strdup_printf("ReservationName=stop%u Nodes=%s StartTime=%s EndTime=%s Flags=MAINT",
                           inquiry->stops->len + 1, nodes, start, end);
}

/* A stop was foreseen if the scheduler kept every job clear of it, and so started only short ones at last. */
static void add_stop(Inquiry *inquiry, const Pool *pool, const Rush *rush, TimeRange quiet, gint64 reach)
{
    gint64 start = MAX(reach, quiet.from);
    gboolean is_foreseen = reach > G_MININT64 && start < quiet.to - inquiry->real->lag_s &&
                           start - quiet.from < rush->longest_limit_s / 2 && rush->first_ready < start;
    if (is_foreseen)
        start += MAX(0, MIN(rush->first_end, quiet.to) - start) / 2;
    g_autofree char *length = format_slurm_duration(quiet.to - quiet.from);
    GpusimCause *cause = causes_add(
        inquiry->stops, "stop",
        g_strdup_printf("No waiting job started for %s, and then %u that had waited beside idle nodes "
                        "started at once. %s",
                        length, rush->jobs,
                        reach == G_MININT64
                            ? "The trace begins here, so jobs that it lacks may have held the nodes."
                        : is_foreseen ? "No earlier job's limit reached into the stop, so it was foreseen."
                                      : "Nothing shows that the stop was foreseen."),
        is_foreseen ? format_reservation(inquiry, pool, start, quiet.to)
                    : format_drain(inquiry->schedule, pool->nodes, quiet.from, quiet.to),
        is_foreseen ? "sacctmgr -P show reservation" : "sacctmgr -P show event");
    cause->from = is_foreseen ? start : quiet.from;
    cause->to = quiet.to;
    gint64 draining_from = MAX(rush->first_ready, quiet.from - rush->longest_limit_s / 2);
    cause->share =
        inquiry_share(inquiry, pool_waiting_s(pool, is_foreseen ? draining_from : quiet.from, quiet.to));
}

/* Whether more jobs waited than a user is likely to have held. */
static gboolean is_crowd(const Rush *rush, gboolean follows_tests)
{
    gboolean has_many = rush->jobs >= FEWEST_JOBS_OF_ONE_USER;
    return follows_tests ? has_many && rush->has_several_users : has_many || rush->has_several_users;
}

/* Whether the jobs could have started by `shortly_before`. A few that start beside many running ones waited
 * for backfill's next plan, and those that start after an end most likely waited for just that. */
static gboolean was_overdue(const Pool *pool, const Rush *rush, const Tail *tail, gboolean follows_tests,
                            gint64 shortly_before)
{
    if (tail->still_busy > NEARLY_EMPTY * pool->node_count &&
        (follows_tests || rush->size < LEAST_RUSH * pool->node_count))
        return FALSE;
    const Stay *first = pool->stays->pdata[rush->first];
    return tail->last_end <= shortly_before ||
           (rush->has_several_users && tail->still_busy + rush->size <= first->usable / 2);
}

/* Looks at the time before the start at `first`, and returns the place to go on from. */
static guint look_for_stop(Inquiry *inquiry, const Pool *pool, guint first, gint64 longest_s)
{
    const History *real = inquiry->real;
    Stay *const *stays = (Stay *const *)pool->stays->pdata;
    gint64 least_s = MAX(SHORTEST_S, LAGS_PER_STOP * real->lag_s);
    gint64 time = stays[first]->start;
    if (time - stays[first]->eligible < least_s)
        return first + 1;
    int last = pass_backfilled(pool, find_last_start(pool, first), first);
    gint64 from = last >= 0 ? stays[last]->start + 1 : stays[first]->eligible;
    if (time - from < least_s)
        return first + 1;
    Rush rush = find_rush(real, pool, first, time - from);
    gboolean has_tests = last + 1 != (int)first;
    if (!is_crowd(&rush, has_tests))
        return first + 1;
    Tail tail = follow_tail(pool, last, time - least_s, time, longest_s);
    if (!was_overdue(pool, &rush, &tail, has_tests, time - least_s))
        return first + 1;

    TimeRange quiet = {MAX(from, rush.first_ready), time};
    if (!is_known(inquiry, pool, time - least_s / 2) &&
        inquiry_share(inquiry, pool_waiting_s(pool, quiet.from, quiet.to)) >= LEAST_SHARE)
        add_stop(inquiry, pool, &rush, quiet, tail.reach);
    for (guint i = rush.first; i < rush.after; i++)
        stays[i]->is_explained = TRUE;
    return rush.after;
}

void find_stops(Inquiry *inquiry)
{
    const History *real = inquiry->real;
    for (const Pool *pool = real->pools; pool < real->pools + real->pool_count; pool++) {
        gint64 longest_s = 0;
        for (guint i = 0; i < pool->stays->len; i++) {
            const Stay *stay = pool->stays->pdata[i];
            longest_s = MAX(longest_s, MAX(MIN(stay->limit_s, 30L * DAY_S), stay->end - stay->start));
        }
        for (guint i = 0; i < pool->stays->len && pool->node_count > 0;)
            i = look_for_stop(inquiry, pool, i, longest_s);
    }
    causes_keep_largest_events(inquiry->stops);
}
