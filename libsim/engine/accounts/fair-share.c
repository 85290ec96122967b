#include "engine/accounts/fair-share.h"

#include "base/duration.h"

#include <math.h>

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

struct FairShare {
    const PriorityRules *rules;
    Standing *standings;
    guint *order; /* each account's children, best first */
    guint count, users;
    gint64 updated;
    gboolean ranked;
};

static void link_children(FairShare *fair_share, const Clients *clients)
{
    Standing *all = fair_share->standings;
    g_autofree double *sibling_shares = g_new0(double, fair_share->count);
    for (guint i = 1; i < fair_share->count; i++) {
        /* The children of an account with Fairshare=parent compete as its parent's. */
        int parent = clients_association(clients, i)->parent;
        all[i].parent = parent > 0 && all[parent].follows_parent ? all[parent].parent : parent;
        all[all[i].parent].children++;
        sibling_shares[all[i].parent] += all[i].share;
    }
    for (guint i = 0, place = 0; i < fair_share->count; i++) {
        all[i].first_child = place;
        place += all[i].children;
        all[i].children = 0;
    }
    for (guint i = 1; i < fair_share->count; i++) {
        Standing *parent = &all[all[i].parent];
        fair_share->order[parent->first_child + parent->children++] = i;
        all[i].share = all[i].share > 0 ? all[i].share / sibling_shares[all[i].parent] : 0;
    }
}

FairShare *fair_share_new(const Clients *clients, gint64 now)
{
    guint count = clients->associations->len;
    FairShare *fair_share = g_new(FairShare, 1);
    *fair_share = (FairShare){
        &clients->cluster->priority, g_new(Standing, count), g_new(guint, count), count, 0, now, FALSE};
    for (guint i = 0; i < count; i++) {
        const Association *association = clients_association(clients, i);
        fair_share->standings[i] = (Standing){
            .parent = -1,
            .is_user = *association->user != '\0',
            .follows_parent = association->shares == SHARES_OF_PARENT,
            .share = (double)MAX(0, association->shares),
            .own_usage = association->usage,
            .since = now,
        };
        fair_share->users += (guint)fair_share->standings[i].is_user;
    }
    link_children(fair_share, clients);
    return fair_share;
}

void fair_share_free(FairShare *fair_share)
{
    g_free(fair_share->standings);
    g_free(fair_share->order);
    g_free(fair_share);
}

static double decay_over(const PriorityRules *rules, gint64 seconds)
{
    return rules->half_life_s > 0 ? exp2(-(double)seconds / (double)rules->half_life_s) : 1;
}

/* When usage was last wiped, going by UTC. Weeks begin on Sunday. */
static gint64 last_reset(UsageReset reset, gint64 time)
{
    gint64 day = time / DAY_S;
    if (reset == RESET_NEVER || time < 0)
        return G_MININT64;
    if (reset <= RESET_WEEKLY)
        return (reset == RESET_DAILY ? day : day - (day + 4) % 7) * DAY_S;
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
    if (date == NULL)
        return G_MININT64;
    int months = reset == RESET_MONTHLY ? 1 : reset == RESET_QUARTERLY ? 3 : 12;
    g_autoptr(GDateTime) first = g_date_time_new_utc(
        g_date_time_get_year(date), (g_date_time_get_month(date) - 1) / months * months + 1, 1, 0, 0, 0);
    return g_date_time_to_unix(first);
}

/* What is left, at the end of so many seconds, of using one unit throughout them. */
static double decayed_seconds(const PriorityRules *rules, gint64 seconds)
{
    return rules->half_life_s > 0 ? (1 - decay_over(rules, seconds)) * (double)rules->half_life_s / G_LN2
                                  : (double)seconds;
}

void fair_share_add_past(FairShare *fair_share, guint association, double rate, gint64 from, gint64 until)
{
    const PriorityRules *rules = fair_share->rules;
    from = MAX(from, last_reset(rules->reset, fair_share->updated));
    if (until > from)
        fair_share->standings[association].own_usage +=
            rate * decayed_seconds(rules, until - from) *
            decay_over(rules, MAX(0, fair_share->updated - until));
}

void fair_share_change_rate(FairShare *fair_share, guint association, double change, gint64 now)
{
    Standing *standing = &fair_share->standings[association];
    standing->recent += standing->rate * (double)(now - standing->since);
    standing->since = now;
    standing->rate = standing->rate + change > 1e-9 ? standing->rate + change : 0;
}

/* The same, added and decayed period by period, so that it makes no difference how many are done at once. */
static double decayed_periods(const PriorityRules *rules, gint64 periods)
{
    double step = decay_over(rules, rules->period_s);
    double sum =
        step < 1 ? step * (1 - decay_over(rules, periods * rules->period_s)) / (1 - step) : (double)periods;
    return sum * (double)rules->period_s;
}

void fair_share_accrue(FairShare *fair_share, gint64 time)
{
    /* Rates can have changed only in the first of the periods. */
    const PriorityRules *rules = fair_share->rules;
    gint64 first_end = fair_share->updated + rules->period_s;
    gint64 reset = last_reset(rules->reset, time);
    double kept = reset > fair_share->updated ? 0 : decay_over(rules, time - fair_share->updated);
    double later_s = decayed_periods(rules, (time - MAX(first_end, reset)) / rules->period_s);
    for (Standing *own = fair_share->standings; own < fair_share->standings + fair_share->count; own++) {
        double first = own->recent + own->rate * (double)(first_end - own->since);
        own->own_usage = (own->own_usage + first) * kept + own->rate * later_s;
        own->recent = 0;
        own->since = time;
    }
    fair_share->updated = time;
    fair_share->ranked = FALSE;
}

static gboolean ranks_above(const Standing *all, guint a, guint b)
{
    if (all[a].level != all[b].level)
        return all[a].level > all[b].level;
    return all[a].is_user != all[b].is_user ? all[a].is_user : a < b;
}

/* From one update to the next the order hardly changes, which suits an insertion sort. */
static void sort_children(FairShare *fair_share, const Standing *account)
{
    Standing *all = fair_share->standings;
    guint *children = fair_share->order + account->first_child;
    for (guint i = 0; i < account->children; i++) {
        guint child = children[i];
        Standing *own = &all[child];
        if (own->follows_parent || own->share == 0)
            own->level = own->follows_parent ? INFINITY : 0;
        else
            own->level = own->usage > 0 ? own->share * account->usage / own->usage : INFINITY;
        guint place = i;
        for (; place > 0 && ranks_above(all, child, children[place - 1]); place--)
            children[place] = children[place - 1];
        children[place] = child;
    }
}

typedef struct {
    Standing *standing;
    gboolean tied; /* with the user that was ranked last */
} Visit;

/* Stacks an account's children so that the best comes off first. That one inherits the account's tie. */
static void stack_children(FairShare *fair_share, Visit account, Visit *stack, guint *height)
{
    sort_children(fair_share, account.standing);
    guint base = *height;
    for (guint i = account.standing->children; i-- > 0;) {
        Standing *child = &fair_share->standings[fair_share->order[account.standing->first_child + i]];
        if (!child->is_user && child->children == 0)
            continue;
        if (*height > base)
            stack[*height - 1].tied = stack[*height - 1].standing->level == child->level;
        stack[(*height)++] = (Visit){child, account.tied};
    }
}

/* Fair Tree: users are ranked in a walk that takes the best-off child of each account first. */
static void rank_users(FairShare *fair_share)
{
    g_autofree Visit *stack = g_new(Visit, fair_share->count);
    guint height = 0;
    guint next = fair_share->users;
    guint last = next;
    stack_children(fair_share, (Visit){fair_share->standings, FALSE}, stack, &height);
    while (height > 0) {
        Visit visit = stack[--height];
        if (!visit.standing->is_user) {
            stack_children(fair_share, visit, stack, &height);
            continue;
        }
        last = visit.tied ? last : next;
        next--;
        visit.standing->factor = (double)last / fair_share->users;
    }
}

static double depth_oblivious_usage(const Standing *own, const Standing *parent, double root_usage)
{
    double above = parent->effective / parent->total_share;
    double local = own->usage / own->total_share / (parent->usage / parent->total_share);
    double power = log(above) * log(local) >= 0 ? 1 : 1 / (1 + pow(5 * log(above), 2));
    return root_usage > 0 ? own->total_share * above * pow(local, power) : 0;
}

/* The classic algorithm: 2 to the power of minus usage over share, both weighed with the ancestors'. */
static void weigh_users(FairShare *fair_share)
{
    const PriorityRules *rules = fair_share->rules;
    Standing *all = fair_share->standings;
    all[0].total_share = all[0].effective = 1;
    for (Standing *own = all + 1; own < all + fair_share->count; own++) {
        const Standing *parent = &all[own->parent];
        double usage = all[0].usage > 0 ? own->usage / all[0].usage : 0;
        own->total_share = parent->total_share * (own->follows_parent ? 1 : own->share);
        if (own->follows_parent)
            own->effective = parent->effective;
        else if (own->parent == 0 || own->total_share == 0)
            own->effective = usage;
        else if (rules->flags & PRIORITY_DEPTH_OBLIVIOUS)
            own->effective = usage > 0 ? depth_oblivious_usage(own, parent, all[0].usage) : 0;
        else
            own->effective = usage + (parent->effective - usage) * own->share;
        own->factor =
            own->total_share > 0 ? exp2(-own->effective / own->total_share / MAX(1, rules->dampening)) : 0;
    }
}

static void rank(FairShare *fair_share)
{
    Standing *all = fair_share->standings;
    for (guint i = 0; i < fair_share->count; i++)
        all[i].usage = all[i].own_usage;
    for (guint i = fair_share->count - 1; i > 0; i--)
        all[all[i].parent].usage += all[i].usage;
    if (fair_share->rules->flags & (PRIORITY_NO_FAIR_TREE | PRIORITY_DEPTH_OBLIVIOUS))
        weigh_users(fair_share);
    else
        rank_users(fair_share);
}

double fair_share_get_factor(FairShare *fair_share, guint association)
{
    if (!fair_share->ranked)
        rank(fair_share);
    fair_share->ranked = TRUE;
    return fair_share->standings[association].factor;
}
