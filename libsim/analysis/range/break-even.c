/* A bisection. Spare cores replay the speeds that its next steps may ask for. The steps themselves are the
 * same for any number of cores, and so is the result. */
#include "analysis/range/break-even.h"

enum {
    /* The search takes eight steps, so each gets fewer replays than the comparison had. */
    REPLAYS_PER_STEP_REPLAY = 4,
    MOST_STEP_REPLAYS = 5,

    FULL_SPEED = 100,
};

/* Jobs that time out or do not run are left out of the turnaround, which says little if they are many. */
static const double most_lost_share = 0.01;

typedef enum {
    UNTRIED,
    TOO_SLOW,
    ENOUGH,
} Finding;

/* The break-even is above `too_slow` and at most `enough`, which is 0 until full speed has paid off. */
typedef struct {
    int too_slow, enough;
} Bracket;

/* The percentage to try next, or 0 if the search is over. */
static int next_speed(Bracket bracket)
{
    if (bracket.enough == 0)
        return bracket.too_slow == 0 ? FULL_SPEED : 0;
    return bracket.enough - bracket.too_slow > 1 ? (bracket.too_slow + bracket.enough) / 2 : 0;
}

static Bracket narrow(Bracket bracket, Finding finding)
{
    return finding == ENOUGH ? (Bracket){bracket.too_slow, next_speed(bracket)}
                             : (Bracket){next_speed(bracket), bracket.enough};
}

/* Breaking even is enough, except at full speed, where there must be something to gain. */
static gboolean pays_off(const GpusimComparison *comparison, int percent)
{
    GpusimChange change = {.size = sizeof change};
    gpusim_comparison_find_change(comparison, "turnaround.mean", &change);
    double lost = (double)change.dropped + gpusim_comparison_get(comparison, "newly.timed_out");
    return lost <= most_lost_share * (double)(change.jobs + change.dropped) &&
           (percent < FULL_SPEED ? change.mean_after <= change.mean_before
                                 : change.mean_after < change.mean_before);
}

/* The speeds of the coming steps, whichever way those turn out, and the nearest steps first. */
static GArray *list_coming_speeds(Bracket bracket, guint most)
{
    GArray *speeds = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) brackets = g_array_new(FALSE, FALSE, sizeof(Bracket));
    g_array_append_val(brackets, bracket);
    for (guint i = 0; i < brackets->len && speeds->len < most; i++) {
        Bracket coming = g_array_index(brackets, Bracket, i);
        int speed = next_speed(coming);
        if (speed == 0)
            continue;
        g_array_append_val(speeds, speed);
        g_array_append_vals(brackets, ((Bracket[]){narrow(coming, TOO_SLOW), narrow(coming, ENOUGH)}), 2);
    }
    return speeds;
}

static gboolean try_coming_speeds(const Repetition *repetition, Bracket bracket, Finding *findings,
                                  GError **error)
{
    g_autoptr(GArray) speeds = list_coming_speeds(bracket, repetition_width(repetition));
    g_auto(GStrv) lines = g_new0(char *, speeds->len + 1);
    for (guint i = 0; i < speeds->len; i++)
        lines[i] = g_strdup_printf("SharingSpeed=%d%%", g_array_index(speeds, int, i));
    g_autoptr(GPtrArray) comparisons = compare_assuming(repetition, (const char *const *)lines, error);
    for (guint i = 0; comparisons != NULL && i < speeds->len; i++) {
        int speed = g_array_index(speeds, int, i);
        findings[speed] = pays_off(comparisons->pdata[i], speed) ? ENOUGH : TOO_SLOW;
    }
    return comparisons != NULL;
}

gboolean find_break_even(const Repetition *repetition, int *percent, GError **error)
{
    Repetition step = *repetition;
    step.options.replicates = CLAMP(step.options.replicates / REPLAYS_PER_STEP_REPLAY, 1, MOST_STEP_REPLAYS);
    g_autoptr(GPtrArray) baseline =
        gpusim_replicate((const GpusimScenario *[]){step.scenarios[BEFORE], NULL}, &step.options, error);
    if (baseline == NULL)
        return FALSE;
    step.baseline = baseline->pdata[0];

    Finding findings[FULL_SPEED + 1] = {UNTRIED};
    Bracket bracket = {0};
    for (int speed = next_speed(bracket); speed != 0; speed = next_speed(bracket)) {
        if (findings[speed] == UNTRIED && !try_coming_speeds(&step, bracket, findings, error))
            return FALSE;
        bracket = narrow(bracket, findings[speed]);
    }
    *percent = bracket.enough;
    return TRUE;
}
