#include "analysis/causes/queue-order.h"

#include "analysis/causes/cause.h"

#include <math.h>

enum {
    MOST_PAIRS = 12000,
    PAIRS_PER_START = 3,
    LOOKS_PER_START = 24,
    /* A job that was held by its user is passed by all others, and must not make most of the pairs. */
    PAIRS_PER_WAITING_JOB = 4,
    /* A prime, by which the looks step through the queue. */
    STRIDE = 7919,
};

/* Record and replay differ in order if their shares of starts out of turn differ by this much. */
#define TELLING_DIFFERENCE 0.1

static int compare_ready(gconstpointer a, gconstpointer b)
{
    gint64 x = (*(Stay *const *)a)->ready;
    gint64 y = (*(Stay *const *)b)->ready;
    return (x > y) - (x < y);
}

static void thin(GArray *pairs)
{
    guint kept = MIN(pairs->len, MOST_PAIRS);
    for (guint i = 0; i < kept; i++)
        g_array_index(pairs, Pair, i) = g_array_index(pairs, Pair, (guint64)i * pairs->len / kept);
    g_array_set_size(pairs, kept);
}

GArray *sample_pairs(const History *history)
{
    g_autoptr(GPtrArray) arrivals = g_ptr_array_new();
    for (Stay *stay = history->stays; stay < history->stays + history->count; stay++)
        if (stay_is_witness(history, stay))
            g_ptr_array_add(arrivals, stay);
    g_ptr_array_sort(arrivals, compare_ready);

    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_autofree guint8 *uses = g_new0(guint8, history->count + 1);
    guint arrived = 0;
    guint64 place = 0;
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++) {
        for (; arrived < arrivals->len &&
               ((Stay *)arrivals->pdata[arrived])->ready < stay->start - history->lag_s;
             arrived++)
            g_ptr_array_add(queue, arrivals->pdata[arrived]);
        /* A job that starts at once, beside waiting ones, more likely shows that those could not start. */
        if (stay->start - stay->eligible <= 2 * history->lag_s)
            continue;
        for (guint looks = 0, found = 0;
             looks < MIN(LOOKS_PER_START, queue->len) && found < PAIRS_PER_START;) {
            place = (place + STRIDE) % queue->len;
            const Stay *waiting = queue->pdata[place];
            if (waiting->start <= stay->start + history->lag_s ||
                uses[waiting - history->stays] >= PAIRS_PER_WAITING_JOB) {
                g_ptr_array_remove_index_fast(queue, (guint)place);
                continue;
            }
            looks++;
            if (waiting->job->user != stay->job->user && stay_fits_in(waiting, stay)) {
                g_array_append_vals(pairs, &(Pair){stay, waiting}, 1);
                uses[waiting - history->stays]++;
                found++;
            }
        }
    }
    thin(pairs);
    return pairs;
}

static gboolean is_out_of_turn(const Pair *pair)
{
    return pair->started->eligible > pair->passed->eligible;
}

double share_out_of_turn(const GArray *pairs)
{
    double count = 0;
    for (guint i = 0; i < pairs->len; i++)
        count += is_out_of_turn(&g_array_index(pairs, Pair, i));
    return count / MAX(1, pairs->len);
}

double waiting_after_passed_s(const GArray *pairs)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    double waited_s = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        if (is_out_of_turn(pair) && g_hash_table_add(passed, (gpointer)pair->passed))
            waited_s += (double)(pair->passed->start - pair->started->start);
    }
    return waited_s;
}

void find_queue_order(const Inquiry *inquiry, GPtrArray *causes)
{
    g_autoptr(GArray) real = sample_pairs(inquiry->real);
    g_autoptr(GArray) replayed = sample_pairs(inquiry->replayed);
    if (real->len < FEWEST_PAIRS ||
        fabs(share_out_of_turn(real) - share_out_of_turn(replayed)) < TELLING_DIFFERENCE)
        return;
    GpusimCause *cause = causes_add(
        causes, "order",
        g_strdup_printf(
            "The queue's order differs. Where either of two waiting jobs would have fitted, the later one "
            "really went first in %.0f%% of cases, and in the replay in %.0f%%.",
            100 * share_out_of_turn(real), 100 * share_out_of_turn(replayed)),
        NULL, "scontrol show config | grep ^Priority");
    cause->share =
        inquiry_share(inquiry, fabs(waiting_after_passed_s(real) - waiting_after_passed_s(replayed)));
}
