#include "analysis/calibration/usage.h"

#include <math.h>

/* A user in an account. Usage is in CPUs, averaged over the past with weights that decay. */
typedef struct {
    Name account;
    double usage, cpus;
} Member;

typedef struct {
    GArray *members;
    guint *of_stay;
    double *account_usage; /* by Name */
    Name last_account;
} Tree;

static Tree plant_tree(const History *history)
{
    Tree tree = {.members = g_array_new(FALSE, FALSE, sizeof(Member)),
                 .of_stay = g_new(guint, history->count + 1)};
    g_autofree guint64 *keys = g_new(guint64, history->count + 1);
    g_autoptr(GHashTable) places = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < history->count; i++) {
        const Job *job = history->stays[i].job;
        keys[i] = (guint64)job->account << 32 | job->user;
        if (!g_hash_table_contains(places, &keys[i])) {
            g_hash_table_insert(places, &keys[i], GUINT_TO_POINTER(tree.members->len));
            g_array_append_vals(tree.members, &(Member){.account = job->account}, 1);
        }
        tree.of_stay[i] = GPOINTER_TO_UINT(g_hash_table_lookup(places, &keys[i]));
        tree.last_account = MAX(tree.last_account, job->account);
    }
    tree.account_usage = g_new0(double, tree.last_account + 1);
    return tree;
}

static double factor_of(const Tree *tree, const Member *own)
{
    guint no_higher = 0;
    double account = tree->account_usage[own->account];
    for (guint i = 0; i < tree->members->len; i++) {
        const Member *other = &g_array_index(tree->members, Member, i);
        no_higher += other->account != own->account ? tree->account_usage[other->account] >= account
                                                    : other->usage >= own->usage;
    }
    return (double)no_higher / tree->members->len;
}

/* Counts a start or an end that lies `weight` of the averaged past ago. */
static void change_use(Tree *tree, const History *history, const Stay *stay, double sign, double weight)
{
    Member *own = &g_array_index(tree->members, Member, tree->of_stay[stay - history->stays]);
    own->cpus += sign * stay->amounts[RESOURCE_CPUS];
    own->usage += sign * stay->amounts[RESOURCE_CPUS] * weight;
}

static void sum_accounts(Tree *tree)
{
    const Member *all = (const Member *)tree->members->data;
    for (guint i = 0; i < tree->members->len; i++)
        tree->account_usage[all[i].account] = 0;
    for (guint i = 0; i < tree->members->len; i++)
        tree->account_usage[all[i].account] += all[i].usage;
}

static double weight_since(gint64 then, gint64 now, gint64 half_life_s)
{
    return 1 - exp2((double)(then - now) / (double)half_life_s);
}

double *find_fair_share_factors(const History *history, const GArray *questions, gint64 half_life_s)
{
    Tree tree = plant_tree(history);
    double *factors = g_new(double, questions->len + 1);
    guint started = 0;
    guint ended = 0;
    for (guint i = 0; i < questions->len; i++) {
        const UserAt *question = &g_array_index(questions, UserAt, i);
        gint64 now = question->time;
        if (i == 0 || now > question[-1].time) {
            double weight = i > 0 ? weight_since(question[-1].time, now, half_life_s) : 0;
            for (guint place = 0; place < tree.members->len; place++) {
                Member *own = &g_array_index(tree.members, Member, place);
                own->usage += weight * (own->cpus - own->usage);
            }
            for (; started < history->count && history->stays[started].start < now; started++)
                change_use(&tree, history, &history->stays[started], 1,
                           weight_since(history->stays[started].start, now, half_life_s));
            for (; ended < history->count && history->by_end[ended]->end < now; ended++)
                change_use(&tree, history, history->by_end[ended], -1,
                           weight_since(history->by_end[ended]->end, now, half_life_s));
            sum_accounts(&tree);
        }
        factors[i] = factor_of(
            &tree, &g_array_index(tree.members, Member, tree.of_stay[question->stay - history->stays]));
    }
    g_array_unref(tree.members);
    g_free(tree.of_stay);
    g_free(tree.account_usage);
    return factors;
}
