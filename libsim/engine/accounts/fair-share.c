/* Factors depend only on ratios of usage, and decay shrinks all usage alike. So old usage is left as it is,
 * and new usage is scaled up instead: an update touches only the associations that have run jobs in it. */
#include "engine/accounts/fair-share.h"

#include "engine/accounts/decay.h"
#include "engine/accounts/fair-share-rank.h"

#include <math.h>

/* After so many half-lives all usage is scaled down again, long before it could overflow. */
#define RESCALE_HALF_LIVES 64

/* What an association and its descendants have used since the last update. */
typedef struct {
    double rate;   /* billing per second */
    double recent; /* billing-seconds, up to `since` */
    gint64 since;
    int running;     /* associations with a rate of their own */
    gboolean active; /* listed in `active` */
} Accrual;

/* The terms of the classic and depth-oblivious algorithms, named as in sshare. */
typedef struct {
    double local_shares, norm_shares; /* as a part of the siblings', and of the cluster */
    double effective_usage, factor;
    guint64 version; /* of the usage that these two follow from */
} ClassicTerms;

struct FairShare {
    const PriorityRules *rules;
    guint count;
    ShareNode *nodes; /* by association, as are the next three */
    double *own_rates;
    Accrual *accruals;
    ClassicTerms *classic; /* NULL under Fair Tree */
    FairTree *tree;        /* NULL under the others */
    guint *active;         /* the associations that have had a rate since the last update */
    guint active_count;
    gint64 updated;
    gint64 scaled_at; /* usage is kept in billing-seconds as they counted at this time */
    guint64 version;  /* goes up whenever usage changes */
};

static ClassicTerms *classic_terms_new(const ShareNode *nodes, guint count)
{
    g_autofree double *children_shares = g_new0(double, count);
    for (guint i = 1; i < count; i++)
        children_shares[nodes[i].parent] += nodes[i].shares;
    ClassicTerms *terms = g_new0(ClassicTerms, count);
    terms[0].norm_shares = terms[0].effective_usage = 1;
    for (guint i = 1; i < count; i++) {
        terms[i].local_shares = nodes[i].shares > 0 ? nodes[i].shares / children_shares[nodes[i].parent] : 0;
        terms[i].norm_shares =
            terms[nodes[i].parent].norm_shares * (nodes[i].follows_parent ? 1 : terms[i].local_shares);
    }
    return terms;
}

FairShare *fair_share_new(const Clients *clients, gint64 now)
{
    guint count = clients->associations->len;
    ShareNode *nodes = g_new0(ShareNode, count);
    for (guint i = 0; i < count; i++) {
        const Association *association = clients_association(clients, i);
        /* The children of an account with Fairshare=parent compete as its parent's. */
        int parent = association->parent;
        nodes[i] = (ShareNode){
            .parent = parent > 0 && nodes[parent].follows_parent ? nodes[parent].parent : parent,
            .is_user = *association->user != '\0',
            .follows_parent = association->shares == SHARES_OF_PARENT,
            .shares = (double)MAX(0, association->shares),
            .usage = association->usage,
        };
    }
    for (guint i = count; i-- > 1;)
        nodes[nodes[i].parent].usage += nodes[i].usage;

    const PriorityRules *rules = &clients->cluster->priority;
    gboolean is_classic = (rules->flags & (PRIORITY_NO_FAIR_TREE | PRIORITY_DEPTH_OBLIVIOUS)) != 0;
    FairShare *fair_share = g_new(FairShare, 1);
    *fair_share = (FairShare){
        .rules = rules,
        .count = count,
        .nodes = nodes,
        .own_rates = g_new0(double, count),
        .accruals = g_new0(Accrual, count),
        .classic = is_classic ? classic_terms_new(nodes, count) : NULL,
        .tree = is_classic ? NULL : fair_tree_new(nodes, count),
        .active = g_new(guint, count),
        .updated = now,
        .scaled_at = now,
        .version = 1,
    };
    return fair_share;
}

FairShare *fair_share_copy(const FairShare *fair_share)
{
    FairShare *copy = copy_items(fair_share, 1);
    copy->nodes = copy_items(copy->nodes, copy->count);
    copy->own_rates = copy_items(copy->own_rates, copy->count);
    copy->accruals = copy_items(copy->accruals, copy->count);
    copy->classic = copy_items(copy->classic, copy->count);
    copy->tree = copy->tree != NULL ? fair_tree_copy(copy->tree) : NULL;
    copy->active = copy_items(copy->active, copy->count);
    return copy;
}

void fair_share_free(FairShare *fair_share)
{
    g_free(fair_share->nodes);
    g_free(fair_share->own_rates);
    g_free(fair_share->accruals);
    g_free(fair_share->classic);
    g_clear_pointer(&fair_share->tree, fair_tree_free);
    g_free(fair_share->active);
    g_free(fair_share);
}

/* As decayed_seconds(), but period by period, so that it makes no difference how many are done at once. */
static double decayed_periods(const PriorityRules *rules, gint64 periods)
{
    double step = decay_over(rules->half_life_s, rules->period_s);
    double sum = step < 1
                     ? step * (1 - decay_over(rules->half_life_s, periods * rules->period_s)) / (1 - step)
                     : (double)periods;
    return sum * (double)rules->period_s;
}

static void note_added_usage(FairShare *fair_share, const guint *associations, guint count)
{
    fair_share->version++;
    if (fair_share->tree != NULL)
        fair_tree_update(fair_share->tree, fair_share->nodes, associations, count);
}

void fair_share_add_past(FairShare *fair_share, guint association, double rate, gint64 from, gint64 until)
{
    const PriorityRules *rules = fair_share->rules;
    from = MAX(from, last_reset(rules->reset, fair_share->updated));
    if (until <= from || rate <= 0)
        return;
    double usage = rate * decayed_seconds(rules->half_life_s, until - from) *
                   decay_over(rules->half_life_s, fair_share->scaled_at - MIN(until, fair_share->updated));
    for (int i = (int)association; i >= 0; i = fair_share->nodes[i].parent) {
        fair_share->nodes[i].usage += usage;
        note_added_usage(fair_share, &(guint){(guint)i}, 1);
    }
}

void fair_share_change_rate(FairShare *fair_share, guint association, double change, gint64 now)
{
    /* Rounding must not leave a rate behind when the last job ends. */
    double before = fair_share->own_rates[association];
    double after = fair_share->own_rates[association] = before + change > 1e-9 ? before + change : 0;
    for (int i = (int)association; i >= 0; i = fair_share->nodes[i].parent) {
        Accrual *accrual = &fair_share->accruals[i];
        accrual->running += (after > 0) - (before > 0);
        accrual->recent += accrual->rate * (double)(now - accrual->since);
        accrual->since = now;
        accrual->rate = accrual->running > 0 ? MAX(0, accrual->rate + change) : 0;
        if (!accrual->active)
            fair_share->active[fair_share->active_count++] = (guint)i;
        accrual->active = TRUE;
    }
}

/* Moves `scaled_at` up to a time, and wipes usage if told to. Halving is exact, so ties stay ties. */
static void rescale(FairShare *fair_share, gint64 time, gboolean wipe)
{
    gint64 half_life_s = fair_share->rules->half_life_s;
    gint64 halvings = half_life_s > 0 ? (time - fair_share->scaled_at) / half_life_s : 0;
    if (halvings < RESCALE_HALF_LIVES && !wipe)
        return;
    fair_share->scaled_at += halvings * half_life_s;
    double kept = wipe ? 0 : exp2(-(double)halvings);
    for (guint i = 0; i < fair_share->count; i++)
        fair_share->nodes[i].usage *= kept;
    if (fair_share->tree != NULL)
        fair_tree_sort(fair_share->tree, fair_share->nodes);
}

void fair_share_accrue(FairShare *fair_share, gint64 time)
{
    const PriorityRules *rules = fair_share->rules;
    gint64 reset = last_reset(rules->reset, time);
    gboolean wipe = reset > fair_share->updated;
    rescale(fair_share, time, wipe);

    /* Rates can have changed only in the first of the periods. */
    gint64 first_end = fair_share->updated + rules->period_s;
    double first_weight =
        wipe ? 0 : decay_over(rules->half_life_s, fair_share->scaled_at - fair_share->updated);
    double later_s = decayed_periods(rules, (time - MAX(first_end, reset)) / rules->period_s) *
                     decay_over(rules->half_life_s, fair_share->scaled_at - time);
    guint *active = fair_share->active;
    guint count = fair_share->active_count;
    guint running = count; /* those whose jobs have all ended are moved behind these */
    for (guint i = count; i-- > 0;) {
        guint association = active[i];
        Accrual *accrual = &fair_share->accruals[association];
        double first = accrual->recent + accrual->rate * (double)(first_end - accrual->since);
        fair_share->nodes[association].usage += MAX(0, first) * first_weight + accrual->rate * later_s;
        accrual->recent = 0;
        accrual->since = time;
        if (accrual->running == 0) {
            accrual->active = FALSE;
            active[i] = active[--running];
            active[running] = association;
        }
    }
    note_added_usage(fair_share, active, count);
    fair_share->active_count = running;
    fair_share->updated = time;
}

/* An association's part of all usage, drawn towards that of its parent, whose terms must be up to date. */
static double effective_usage(const FairShare *fair_share, guint association)
{
    const ShareNode *nodes = fair_share->nodes;
    const ShareNode *node = &nodes[association];
    const ClassicTerms *own = &fair_share->classic[association];
    const ClassicTerms *parent = &fair_share->classic[node->parent];
    double usage = nodes[0].usage > 0 ? node->usage / nodes[0].usage : 0;
    if (node->follows_parent)
        return parent->effective_usage;
    if (node->parent == 0 || own->norm_shares == 0)
        return usage;
    if (!(fair_share->rules->flags & PRIORITY_DEPTH_OBLIVIOUS))
        return usage + (parent->effective_usage - usage) * own->local_shares;
    if (usage == 0)
        return 0;
    double above = parent->effective_usage / parent->norm_shares;
    double local = node->usage / own->norm_shares / (nodes[node->parent].usage / parent->norm_shares);
    double power = log(above) * log(local) >= 0 ? 1 : 1 / (1 + pow(5 * log(above), 2));
    return own->norm_shares * above * pow(local, power);
}

/* The classic algorithm: 2 to the power of minus effective usage over shares. */
static double classic_factor(FairShare *fair_share, guint association)
{
    ClassicTerms *terms = fair_share->classic;
    while (association > 0 && terms[association].version != fair_share->version) {
        /* Ancestors go first. */
        int i = (int)association;
        for (int up; (up = fair_share->nodes[i].parent) > 0 && terms[up].version != fair_share->version;)
            i = up;
        ClassicTerms *own = &terms[i];
        own->version = fair_share->version;
        own->effective_usage = effective_usage(fair_share, (guint)i);
        if (own->norm_shares > 0)
            own->factor =
                exp2(-own->effective_usage / own->norm_shares / MAX(1, fair_share->rules->dampening));
    }
    return terms[association].factor;
}

double fair_share_get_factor(FairShare *fair_share, guint association)
{
    return fair_share->tree != NULL ? fair_tree_get_factor(fair_share->tree, fair_share->nodes, association)
                                    : classic_factor(fair_share, association);
}
