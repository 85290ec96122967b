/* The best plateaus are found as the best path through the levels, by Viterbi's algorithm. */
#include "analysis/causes/plateau.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    MOST_LEVELS = 127,
    NO_PLATEAU = MOST_LEVELS,
    /* Starts count fully if they are at least the history's length over this apart. */
    MOMENTS = 3000,
};

/* For going back along the best path: the levels that begin at a sighting, and the best state before it. */
typedef struct {
    Bitset begins[2];
    guint8 before;
} Fork;

/* The amounts that were held, thinned evenly. Returns how many there are. */
static guint choose_levels(const GArray *sightings, double *levels)
{
    g_autofree double *held = g_new(double, sightings->len + 1);
    for (guint i = 0; i < sightings->len; i++)
        held[i] = g_array_index(sightings, Sighting, i).held;
    gsl_sort(held, 1, sightings->len);
    guint distinct = 0;
    for (guint i = 0; i < sightings->len; i++)
        if (held[i] > 0 && (distinct == 0 || held[i] > held[distinct - 1] + 1e-6))
            held[distinct++] = held[i];
    guint count = MIN(distinct, MOST_LEVELS);
    for (guint i = 0; i < count; i++)
        levels[i] = held[(guint64)(i + 1) * distinct / count - 1];
    return count;
}

/* How much each start counts: among the witnesses, or else among all. */
static double *weigh(const History *history, const GArray *sightings, gboolean of_witnesses)
{
    double moment_s = (double)(history->period.to - history->period.from) / MOMENTS;
    double *weights = g_new0(double, sightings->len + 1);
    const Stay *before = NULL;
    for (guint i = 0; i < sightings->len; i++) {
        const Sighting *sighting = &g_array_index(sightings, Sighting, i);
        if (of_witnesses && !sighting->is_witness)
            continue;
        weights[i] = before != NULL ? fmin(1, (double)(sighting->stay->start - before->start) / moment_s) : 1;
        before = sighting->stay;
    }
    return weights;
}

static double gain_at(const Sighting *sighting, double level, double vote, double known, double weight,
                      PlateauRules rules)
{
    if (sighting->own > level + 1e-6)
        return -INFINITY;
    if (sighting->held > level + 1e-6)
        return -rules.breach_cost * fmax(weight, 0.02);
    double support = sighting_vote(sighting, level, rules.slack);
    return vote * (support - known - (support == 0) * rules.miss_cost);
}

static Plateau describe(const GArray *sightings, const double *votes, double level, guint from, guint until,
                        PlateauRules rules)
{
    const Sighting *all = (const Sighting *)sightings->data;
    Plateau plateau = {.level = level};
    while (until < sightings->len && all[until].stay->start == all[until - 1].stay->start)
        until++;
    for (guint i = from; i < until; i++) {
        double support = sighting_vote(&all[i], level, rules.slack) -
                         sighting_vote(&all[i], rules.known_level, rules.slack);
        if (support > 0) {
            plateau.first = plateau.witnesses++ == 0 ? i : plateau.first;
            plateau.last = i;
            plateau.votes += support * votes[i];
            plateau.mean_amount += (all[i].own - plateau.mean_amount) / plateau.witnesses;
        }
    }
    for (plateau.from = plateau.first; plateau.from > 0 && all[plateau.from - 1].held <= level + 1e-6;)
        plateau.from--;
    for (plateau.until = plateau.last;
         plateau.until < sightings->len && all[plateau.until].held <= level + 1e-6;)
        plateau.until++;
    return plateau;
}

GArray *find_plateaus(const History *history, const GArray *sightings, PlateauRules rules)
{
    double levels[MOST_LEVELS];
    guint count = choose_levels(sightings, levels);
    g_autofree double *votes = weigh(history, sightings, TRUE);
    g_autofree double *weights = weigh(history, sightings, FALSE);
    g_autofree Fork *forks = g_new0(Fork, sightings->len + 1);
    double gains[MOST_LEVELS + 1] = {0};
    for (guint level = 0; level < count; level++)
        gains[level] = -INFINITY;
    guint best = NO_PLATEAU;
    for (guint i = 0; i < sightings->len; i++) {
        forks[i].before = (guint8)best;
        gains[NO_PLATEAU] = gains[best];
        best = NO_PLATEAU;
        double known = sighting_vote(&g_array_index(sightings, Sighting, i), rules.known_level, rules.slack);
        for (guint level = 0; level < count; level++) {
            if (gains[level] <= gains[NO_PLATEAU] - rules.plateau_cost) {
                gains[level] = gains[NO_PLATEAU] - rules.plateau_cost;
                bitset_add(forks[i].begins, level);
            }
            gains[level] += gain_at(&g_array_index(sightings, Sighting, i), levels[level], votes[i], known,
                                    weights[i], rules);
            best = gains[level] > gains[NO_PLATEAU] && gains[level] >= gains[best] ? level : best;
        }
    }

    GArray *plateaus = g_array_new(FALSE, FALSE, sizeof(Plateau));
    for (guint until = sightings->len, i = until; i-- > 0;)
        if (best == NO_PLATEAU || bitset_has(forks[i].begins, best)) {
            if (best != NO_PLATEAU)
                g_array_prepend_vals(
                    plateaus, (Plateau[]){describe(sightings, votes, levels[best], i, until, rules)}, 1);
            best = forks[i].before;
            until = i;
        }
    return plateaus;
}
