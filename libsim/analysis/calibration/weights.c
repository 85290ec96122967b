/* Recorded priorities are fitted by least squares. Without them, a logistic regression tells which job of a
 * pair starts. Pairs cannot show a weight for size, since the job that is passed is never the larger one. */
#include "analysis/calibration/weights.h"

#include "analysis/calibration/usage.h"
#include "analysis/causes/cause.h"
#include "analysis/causes/queue-order.h"
#include "base/duration.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit.h>
#include <gsl/gsl_multimin.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

const gint64 half_lives_s[] = {7L * DAY_S, 2L * DAY_S, 30L * DAY_S, DAY_S / 2};
const gint64 max_ages_s[] = {7L * DAY_S, DAY_S, 30L * DAY_S};

/* Columns of a regression. Those of the classes follow, and for least squares a constant. */
enum {
    AGE,
    FAIR_SHARE,
    FIRST_CLASS
};

enum {
    MOST_PRIORITIES = 6000,
    MOST_ITERATIONS = 60,
    FEWEST_PAIRS_OF_A_CLASS = 20,
    MOST_QOS = 5,
    MOST_PARTITIONS = 3,
    MOST_USERS = MOST_CLASSES - MOST_QOS - MOST_PARTITIONS,
};

#define LEAST_OUT_OF_TURN 0.03
#define LEAST_R_SQUARED 0.7
#define RIDGE 1e-5
#define MOST_DAYS 300.0

typedef struct {
    const Weights *weights;
    GArray *questions; /* of UserAt: a job at its start, or both jobs of each pair */
    gboolean has_pairs;
    gsl_matrix *rows;    /* for a pair, the first job's terms less the second's */
    gsl_vector *numbers; /* one for each row: its priority, or room to work in */
} Regression;

static gboolean is_in_class(const Stay *stay, const JobClass *jobs)
{
    return stay_party(stay, jobs->party) == jobs->number;
}

/* Adds the parties of one kind that wait most, if their jobs meet others often enough. */
static void add_classes(Weights *weights, const Inquiry *inquiry, const GArray *pairs, Party party,
                        guint most)
{
    const History *history = inquiry->real;
    guint count =
        MAX(names_count(inquiry->schedule->trace->names) + 1, inquiry->schedule->cluster->partition_count);
    g_autofree double *waited_s = g_new0(double, count);
    g_autofree guint *meetings = g_new0(guint, count);
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++)
        waited_s[stay_party(stay, party)] += (double)(stay->start - stay->ready);
    for (const Pair *pair = (Pair *)pairs->data; pair < (Pair *)pairs->data + pairs->len; pair++)
        if (stay_party(pair->started, party) != stay_party(pair->passed, party)) {
            meetings[stay_party(pair->started, party)]++;
            meetings[stay_party(pair->passed, party)]++;
        }
    for (guint32 number = 0; number < count; number++)
        if (meetings[number] < FEWEST_PAIRS_OF_A_CLASS ||
            !can_be_named(party_name(inquiry->schedule, party, number)))
            waited_s[number] = 0;
    for (; most > 0; most--) {
        guint32 longest = (guint32)gsl_stats_max_index(waited_s, 1, count);
        if (waited_s[longest] > 0)
            weights->classes[weights->class_count++] = (JobClass){party, .number = longest};
        waited_s[longest] = 0;
    }
}

static void fill_rows(const Regression *regression, const double *factors, gint64 max_age_s)
{
    gsl_matrix_set_zero(regression->rows);
    for (guint i = 0; i < regression->questions->len; i++) {
        UserAt job = g_array_index(regression->questions, UserAt, i);
        double *row = gsl_matrix_ptr(regression->rows, regression->has_pairs ? i / 2 : i, 0);
        double sign = regression->has_pairs && i % 2 == 1 ? -1 : 1;
        row[AGE] += sign * (double)MIN(job.time - job.stay->eligible, max_age_s) / DAY_S;
        row[FAIR_SHARE] += sign * factors[i];
        for (guint place = 0; place < regression->weights->class_count; place++)
            row[FIRST_CLASS + place] += sign * is_in_class(job.stay, &regression->weights->classes[place]);
        if (!regression->has_pairs)
            row[regression->rows->size2 - 1] = 1;
    }
}

/* The mean of -log P(the job that started wins), and its gradient. The ridge keeps the weights finite if the
 * pairs can all be put right. */
static void logistic_loss(const gsl_vector *betas, void *data, double *loss, gsl_vector *gradient)
{
    const Regression *regression = data;
    double count = (double)regression->rows->size1;
    gsl_blas_dgemv(CblasNoTrans, 1, regression->rows, betas, 0, regression->numbers);
    *loss = RIDGE * pow(gsl_blas_dnrm2(betas), 2);
    for (gsize i = 0; i < regression->rows->size1; i++) {
        double lead = gsl_vector_get(regression->numbers, i);
        *loss += (fmax(0, -lead) + log1p(exp(-fabs(lead)))) / count;
        gsl_vector_set(regression->numbers, i, -1 / (1 + exp(lead)) / count);
    }
    gsl_vector_memcpy(gradient, betas);
    gsl_blas_dgemv(CblasTrans, 1, regression->rows, regression->numbers, 2 * RIDGE, gradient);
}

static double logistic_value(const gsl_vector *betas, void *data)
{
    double loss = 0;
    double gradient[FIRST_CLASS + MOST_CLASSES];
    gsl_vector_view view = gsl_vector_view_array(gradient, betas->size);
    logistic_loss(betas, data, &loss, &view.vector);
    return loss;
}

static void logistic_gradient(const gsl_vector *betas, void *data, gsl_vector *gradient)
{
    logistic_loss(betas, data, &(double){0}, gradient);
}

/* Each of the two fits sets the coefficients, and returns the share of the variation that they explain. */
static double fit_pairs(Regression *regression, gsl_vector *betas)
{
    gsl_multimin_function_fdf loss = {logistic_value, logistic_gradient, logistic_loss, betas->size,
                                      regression};
    gsl_multimin_fdfminimizer *minimizer =
        gsl_multimin_fdfminimizer_alloc(gsl_multimin_fdfminimizer_vector_bfgs2, betas->size);
    gsl_vector_set_zero(betas);
    gsl_multimin_fdfminimizer_set(minimizer, &loss, betas, 1, 0.1);
    for (int i = 0;
         i < MOST_ITERATIONS && gsl_multimin_test_gradient(minimizer->gradient, 1e-5) == GSL_CONTINUE; i++)
        if (gsl_multimin_fdfminimizer_iterate(minimizer) != GSL_SUCCESS)
            break;
    gsl_vector_memcpy(betas, minimizer->x);
    double explained = 1 - minimizer->f / G_LN2;
    gsl_multimin_fdfminimizer_free(minimizer);
    return explained;
}

static double fit_priorities(Regression *regression, gsl_vector *betas)
{
    gsl_multifit_linear_workspace *room = gsl_multifit_linear_alloc(regression->rows->size1, betas->size);
    gsl_matrix *covariance = gsl_matrix_alloc(betas->size, betas->size);
    double residue = 0;
    gsl_multifit_linear(regression->rows, regression->numbers, betas, covariance, &residue, room);
    gsl_matrix_free(covariance);
    gsl_multifit_linear_free(room);
    double total = gsl_stats_tss(regression->numbers->data, 1, regression->numbers->size);
    return total > 0 ? 1 - residue / total : 0;
}

static void take_coefficients(Weights *weights, const gsl_vector *betas)
{
    double largest = 1e-9;
    for (guint i = FAIR_SHARE; i < FIRST_CLASS + weights->class_count; i++)
        largest = fmax(largest, fabs(gsl_vector_get(betas, i)));
    double of_a_day = fmax(gsl_vector_get(betas, AGE), largest / MOST_DAYS);
    weights->fair_share_days = fmax(0, gsl_vector_get(betas, FAIR_SHARE)) / of_a_day;
    for (guint i = 0; i < weights->class_count; i++)
        weights->classes[i].days = gsl_vector_get(betas, FIRST_CLASS + i) / of_a_day;
}

/* Tries each half-life and maximum age, and returns what the best explains. It frees `questions`. */
static double regress(Weights *weights, const History *history, GArray *questions, gboolean has_pairs)
{
    guint count = questions->len / (has_pairs ? 2 : 1);
    gsl_vector *betas = gsl_vector_alloc(FIRST_CLASS + weights->class_count + !has_pairs);
    Regression regression = {weights, questions, has_pairs, gsl_matrix_alloc(count, betas->size),
                             gsl_vector_alloc(count)};
    for (guint i = 0; !has_pairs && i < count; i++)
        gsl_vector_set(regression.numbers, i, g_array_index(questions, UserAt, i).stay->job->priority);
    double best = -INFINITY;
    for (guint half_life = 0; half_life < HALF_LIFE_COUNT; half_life++) {
        if (weights->keeps_times && half_life != weights->half_life)
            continue;
        g_autofree double *factors = find_fair_share_factors(history, questions, half_lives_s[half_life]);
        for (guint max_age = 0; max_age < MAX_AGE_COUNT; max_age++) {
            if (weights->keeps_times && max_age != weights->max_age)
                continue;
            fill_rows(&regression, factors, max_ages_s[max_age]);
            double explained = (has_pairs ? fit_pairs : fit_priorities)(&regression, betas);
            if (explained > best + 0.005) { /* so the defaults stay if nothing speaks against them */
                best = explained;
                weights->half_life = half_life;
                weights->max_age = max_age;
                take_coefficients(weights, betas);
            }
        }
    }
    gsl_matrix_free(regression.rows);
    gsl_vector_free(regression.numbers);
    gsl_vector_free(betas);
    g_array_unref(questions);
    return best;
}

static gboolean regress_priorities(Weights *weights, const Inquiry *inquiry)
{
    const History *history = inquiry->real;
    if (!inquiry->schedule->trace->has_priorities || history->count < FEWEST_PAIRS)
        return FALSE;
    GArray *questions = g_array_new(FALSE, FALSE, sizeof(UserAt));
    for (guint i = 0; i < history->count; i += 1 + history->count / MOST_PRIORITIES)
        g_array_append_vals(questions, &(UserAt){&history->stays[i], history->stays[i].start}, 1);
    double explained = regress(weights, history, questions, FALSE);
    if (explained >= LEAST_R_SQUARED)
        weights->evidence =
            g_strdup_printf("Weights like these explain %.0f%% of the variation in the recorded priorities.",
                            100 * explained);
    return explained >= LEAST_R_SQUARED;
}

static void regress_pairs(Weights *weights, const Inquiry *inquiry, const GArray *pairs)
{
    GArray *questions = g_array_new(FALSE, FALSE, sizeof(UserAt));
    for (const Pair *pair = (Pair *)pairs->data; pair < (Pair *)pairs->data + pairs->len; pair++)
        g_array_append_vals(
            questions,
            (UserAt[]){{pair->started, pair->started->start}, {pair->passed, pair->started->start}}, 2);
    regress(weights, inquiry->real, questions, TRUE);
}

Weights estimate_weights(const Inquiry *inquiry)
{
    g_autoptr(GArray) pairs = sample_pairs(inquiry->real);
    double out_of_turn = share_out_of_turn(pairs);
    Weights weights = {.is_by_age = pairs->len < FEWEST_PAIRS || out_of_turn < LEAST_OUT_OF_TURN,
                       .share = inquiry_share(inquiry, waiting_after_passed_s(pairs))};
    if (!weights.is_by_age) {
        add_classes(&weights, inquiry, pairs, PARTY_QOS, MOST_QOS);
        add_classes(&weights, inquiry, pairs, PARTY_PARTITION, MOST_PARTITIONS);
        if (regress_priorities(&weights, inquiry))
            return weights;
        regress_pairs(&weights, inquiry, pairs);
    }
    weights.evidence = g_strdup_printf(
        "Where either of two waiting jobs would have fitted, the later one went first in %.0f%% of %u cases.",
        100 * out_of_turn, pairs->len);
    return weights;
}

Weights estimate_weights_with_users(const Inquiry *inquiry, const Weights *without)
{
    g_autoptr(GArray) pairs = sample_pairs(inquiry->real);
    Weights weights = *without;
    weights.evidence = NULL;
    weights.keeps_times = TRUE;
    add_classes(&weights, inquiry, pairs, PARTY_USER, MOST_USERS);
    regress_pairs(&weights, inquiry, pairs);
    return weights;
}
