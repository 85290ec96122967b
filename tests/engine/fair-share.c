/* Fair-share on random trees, against a model that follows Slurm's definitions to the letter: it decays every
 * association in every period, and ranks every user each time. */
#include "engine/accounts/fair-share.h"

#include "base/duration.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    MOST = 40,       /* associations */
    PERIOD_S = 4800, /* 18 a day */
    STEP_S = PERIOD_S / 4,
    START = 20000 * DAY_S,
};

typedef struct {
    PriorityRules rules;
    Association all[MOST];
    int count;
    double rate[MOST];                /* each user's own */
    double usage[MOST], recent[MOST]; /* with descendants; `recent` is of the period that has not ended */
} Model;

static gboolean is_user(const Model *model, int i)
{
    return *model->all[i].user != '\0';
}

static gboolean follows_parent(const Model *model, int i)
{
    return model->all[i].shares == SHARES_OF_PARENT;
}

/* The nearest ancestor with shares of its own. */
static int parent_of(const Model *model, int i)
{
    int parent = model->all[i].parent;
    while (parent > 0 && follows_parent(model, parent))
        parent = model->all[parent].parent;
    return parent;
}

static void add_upwards(const Model *model, double *sums, int i, double amount)
{
    for (; i >= 0; i = parent_of(model, i))
        sums[i] += amount;
}

/* Few different numbers make many ties. */
static void grow_tree(Model *model, GRand *rand)
{
    static const gint64 shares[] = {1, 1, 1, 1, 1, 1, 2, 2, 3, 0, SHARES_OF_PARENT};
    model->all[0] = (Association){.user = "", .parent = -1, .shares = 1};
    model->count = g_rand_int_range(rand, 2, MOST + 1);
    for (int i = 1; i < model->count; i++) {
        int parent = g_rand_int_range(rand, 0, i);
        gboolean user = g_rand_int_range(rand, 0, 3) > 0;
        model->all[i] = (Association){
            .user = user ? "u" : "",
            .parent = is_user(model, parent) ? model->all[parent].parent : parent,
            .shares = shares[g_rand_int_range(rand, 0, G_N_ELEMENTS(shares))],
            .usage = user && g_rand_int_range(rand, 0, 4) == 0 ? STEP_S : 0,
        };
        add_upwards(model, model->usage, i, model->all[i].usage);
    }
}

/* Runs from one step's start to `end`. */
static void run_step(Model *model, gint64 end)
{
    for (int i = 0; i < model->count; i++)
        add_upwards(model, model->recent, i, model->rate[i] * STEP_S);
    if (end % PERIOD_S != 0)
        return;
    double kept = model->rules.half_life_s > 0 ? exp2(-PERIOD_S / (double)model->rules.half_life_s) : 1;
    if (model->rules.reset == RESET_DAILY && end % DAY_S == 0)
        kept = 0;
    for (int i = 0; i < model->count; i++) {
        model->usage[i] = (model->usage[i] + model->recent[i]) * kept;
        model->recent[i] = 0;
    }
}

/* Slurm's Level FS, but for a factor that all siblings have in common. */
static long double level(const Model *model, int i)
{
    if (follows_parent(model, i) || model->all[i].shares == 0)
        return follows_parent(model, i) ? INFINITY : 0;
    return model->usage[i] > 0 ? (long double)model->all[i].shares / model->usage[i] : INFINITY;
}

/* The child to visit next, or 0. */
static int best_child(const Model *model, int account, const gboolean *visited)
{
    gboolean has_children[MOST] = {FALSE};
    for (int i = 1; i < model->count; i++)
        has_children[parent_of(model, i)] = TRUE;
    int best = 0;
    for (int i = 1; i < model->count; i++) {
        if (visited[i] || parent_of(model, i) != account || !(is_user(model, i) || has_children[i]))
            continue;
        if (best == 0 || level(model, i) > level(model, best) ||
            (level(model, i) == level(model, best) && is_user(model, i) && !is_user(model, best)))
            best = i;
    }
    return best;
}

static void walk_fair_tree(const Model *model, double *factors)
{
    int users = 0;
    for (int i = 0; i < model->count; i++)
        users += is_user(model, i);
    gboolean visited[MOST] = {FALSE};
    gboolean tied[MOST] = {FALSE};
    int last_child[MOST] = {0};
    for (int account = 0, rank = users, left = users; account >= 0;) {
        int child = best_child(model, account, visited);
        if (child == 0) {
            account = parent_of(model, account);
            continue;
        }
        int before = last_child[account];
        tied[child] = before > 0 ? level(model, before) == level(model, child) : tied[account];
        visited[child] = TRUE;
        last_child[account] = child;
        if (is_user(model, child)) {
            rank = tied[child] ? rank : left;
            left--;
            factors[child] = (double)rank / users;
        } else {
            account = child;
        }
    }
}

static void apply_classic_formula(const Model *model, double *factors)
{
    double shares[MOST] = {1};
    double effective[MOST] = {1};
    for (int i = 1; i < model->count; i++) {
        int parent = parent_of(model, i);
        double siblings = 0;
        for (int other = 1; other < model->count; other++)
            siblings += parent_of(model, other) == parent ? (double)MAX(0, model->all[other].shares) : 0;
        double part = follows_parent(model, i) ? 1 : (double)model->all[i].shares / MAX(1, siblings);
        double actual = model->usage[i] > 0 ? model->usage[i] / model->usage[0] : 0;
        shares[i] = shares[parent] * part;
        if (follows_parent(model, i)) {
            effective[i] = effective[parent];
        } else if (parent == 0 || shares[i] == 0) {
            effective[i] = actual;
        } else if (model->rules.flags & PRIORITY_NO_FAIR_TREE) {
            effective[i] = actual + (effective[parent] - actual) * part;
        } else if (actual > 0) {
            double above = effective[parent] / shares[parent];
            double local = model->usage[i] / model->usage[parent] / part;
            double power = log(above) * log(local) >= 0 ? 1 : 1 / (1 + pow(5 * log(above), 2));
            effective[i] = shares[i] * above * pow(local, power);
        }
        factors[i] = shares[i] > 0 ? exp2(-effective[i] / shares[i]) : 0;
    }
}

/* Asks about some users only, as the engine does. */
static void expect_same_factors(const Model *model, FairShare *fair_share, GRand *rand, guint32 seed)
{
    double factors[MOST] = {0};
    (model->rules.flags != 0 ? apply_classic_formula : walk_fair_tree)(model, factors);
    for (int i = model->count - 1; i > 0; i--) {
        if (!is_user(model, i) || g_rand_int_range(rand, 0, 4) == 0)
            continue;
        double factor = fair_share_get_factor(fair_share, (guint)i);
        if (!(fabs(factor - factors[i]) < 1e-9))
            cr_assert_fail("seed %u: association %d has %g, not %g", seed, i, factor, factors[i]);
    }
}

static void replay_random_usage(PriorityRules rules, guint32 seed, int periods)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    rules.period_s = PERIOD_S;
    rules.reset = seed % 3 == 0 ? RESET_DAILY : RESET_NEVER;
    Model model = {.rules = rules};
    grow_tree(&model, rand);
    g_autoptr(GArray) associations = g_array_new(FALSE, FALSE, sizeof(Association));
    g_array_append_vals(associations, model.all, (guint)model.count);
    GpusimCluster cluster = {.priority = rules};
    FairShare *fair_share =
        fair_share_new(&(Clients){.cluster = &cluster, .associations = associations}, START);

    for (gint64 now = START, updated = START; now < START + (gint64)periods * PERIOD_S;) {
        if (now - now % PERIOD_S > updated)
            fair_share_accrue(fair_share, updated = now - now % PERIOD_S);
        expect_same_factors(&model, fair_share, rand, seed);
        for (int changes = g_rand_int_range(rand, 0, 6); changes > 0; changes--) {
            int i = g_rand_int_range(rand, 1, model.count);
            if (!is_user(&model, i))
                continue;
            double change = model.rate[i] > 0 ? -model.rate[i] : g_rand_int_range(rand, 1, 3);
            model.rate[i] += change;
            fair_share_change_rate(fair_share, (guint)i, change, now);
        }
        for (int steps = g_rand_int_range(rand, 1, g_rand_boolean(rand) ? 3 : 12); steps > 0; steps--)
            run_step(&model, now += STEP_S);
    }
    fair_share_free(fair_share);
}

static void try_seeds(PriorityFlags flags, gint64 half_life_s, int periods)
{
    for (guint32 seed = 0; seed < 60; seed++)
        replay_random_usage((PriorityRules){.flags = flags, .half_life_s = half_life_s}, seed, periods);
}

/* Fair Tree's ties turn on the last bit, so its half-lives are such that the model's sums are exact. */
Test(fair_share, fair_tree_follows_its_definition_on_random_trees)
{
    try_seeds(0, 0, 30);
    try_seeds(0, PERIOD_S, 30);
}

Test(fair_share, thousands_of_half_lives_do_not_overflow)
{
    try_seeds(0, MINUTE_S, 40);
    try_seeds(PRIORITY_NO_FAIR_TREE, MINUTE_S, 40);
}

Test(fair_share, classic_and_depth_oblivious_follow_their_definitions_on_random_trees)
{
    for (gint64 half_life_s = 0; half_life_s <= 2000; half_life_s += 2000) {
        try_seeds(PRIORITY_NO_FAIR_TREE, half_life_s, 60);
        try_seeds(PRIORITY_DEPTH_OBLIVIOUS, half_life_s, 60);
    }
}
