/* Goes through each pass of a backfilling policy again. A schedule does not show where reservations lay,
 * so the check is that some way of making them, each at its earliest time, leaves room for the jobs that
 * started. */
#include "checks.h"
#include "fit.h"

enum {
    MOST_TRIALS = 1000
};

typedef struct {
    int job;
    int from, until;
    gboolean is_head; /* the first reservation on its partition's nodes, which may move */
    Shares shares;
} Claim;

typedef struct {
    const Outcome *outcome;
    const Model *model;
    int now;
    int queue[MAX_JOBS], queue_length;
    Claim claims[MAX_JOBS];
    int claim_count;
    int trials;
} Pass;

static Shares free_at(const Pass *pass, int time)
{
    Shares room = whole_cluster(pass->model);
    for (const Claim *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++)
        if (claim->from <= time && time < claim->until)
            shares_subtract(&room, &claim->shares);
    return room;
}

static Shares free_during(const Pass *pass, int from, int until)
{
    Shares room = free_at(pass, from);
    for (const Claim *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++) {
        if (claim->from <= from || claim->from >= until)
            continue;
        Shares later = free_at(pass, claim->from);
        for (int node = 0; node < MAX_NODES; node++) {
            Share *least = &room.on[node];
            const Share *other = &later.on[node];
            *least = (Share){MIN(least->cpus, other->cpus),
                             MIN(least->mem_mb, other->mem_mb),
                             {MIN(least->gpus[0], other->gpus[0]), MIN(least->gpus[1], other->gpus[1])}};
        }
    }
    return room;
}

static gboolean is_overbooked(const Pass *pass)
{
    Shares room = free_during(pass, pass->now, G_MAXINT);
    return !shares_cover(&room, &(Shares){0});
}

static gboolean place_claim(const Pass *pass, const Claim *claim, Accept accept, gpointer data)
{
    Shares room = free_during(pass, claim->from, claim->until);
    return find_placement(pass->model, &pass->model->jobs[claim->job], &room, accept, data);
}

static Claim claim_from(const Pass *pass, int job, int from)
{
    return (Claim){.job = job, .from = from, .until = from + limit_of(pass->model, &pass->model->jobs[job])};
}

/* A job past its limit counts as about to end. */
static Claim claim_of_running(const Pass *pass, int job)
{
    Claim claim = claim_from(pass, job, pass->outcome->results[job].start);
    claim.until = MAX(claim.until, pass->now + 1);
    claim.shares = least_held(pass->outcome, job);
    return claim;
}

static int count_rival_reservations(const Pass *pass, int job)
{
    int count = 0;
    for (const Claim *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++)
        count += claim->from > pass->now &&
                 are_rivals(pass->model, &pass->model->jobs[claim->job], &pass->model->jobs[job]);
    return count;
}

/* It is not placed yet. */
static Claim earliest_claim(const Pass *pass, int job)
{
    Claim claim = claim_from(pass, job, pass->now + 1);
    while (!place_claim(pass, &claim, NULL, NULL)) {
        int next = G_MAXINT;
        for (const Claim *other = pass->claims; other < pass->claims + pass->claim_count; other++)
            next = other->until > claim.from ? MIN(next, other->until) : next;
        claim = claim_from(pass, job, next);
    }
    claim.is_head = count_rival_reservations(pass, job) == 0;
    return claim;
}

static gboolean starts(const Pass *pass, int job)
{
    return pass->outcome->results[job].start == pass->now;
}

/* A point in the search: one claim is being placed, and the queue has been explained up to `place`. */
typedef struct {
    Pass *pass;
    int claim, place;
} Branch;

static gboolean explain_from(Pass *pass, int place);
static gboolean move_heads_from(Pass *pass, int claim, int place);

static gboolean try_reservation(const Shares *placement, gpointer data)
{
    const Branch *branch = data;
    branch->pass->claims[branch->claim].shares = *placement;
    return ++branch->pass->trials > MOST_TRIALS || explain_from(branch->pass, branch->place + 1);
}

static gboolean try_move(const Shares *placement, gpointer data)
{
    const Branch *branch = data;
    branch->pass->claims[branch->claim].shares = *placement;
    return ++branch->pass->trials > MOST_TRIALS ||
           move_heads_from(branch->pass, branch->claim + 1, branch->place);
}

/* Heads lie in partitions that share no node, so each can move without regard to the others. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each claim */
static gboolean move_heads_from(Pass *pass, int claim, int place)
{
    if (claim == pass->claim_count)
        return !is_overbooked(pass) && explain_from(pass, place + 1);
    Claim *own = &pass->claims[claim];
    if (!own->is_head)
        return move_heads_from(pass, claim + 1, place);
    Shares before = own->shares;
    own->shares = (Shares){0};
    gboolean explained = place_claim(pass, own, try_move, &(Branch){pass, claim, place});
    own->shares = before;
    return explained;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each job */
static gboolean explain_from(Pass *pass, int place)
{
    if (place == pass->queue_length)
        return TRUE;
    int job = pass->queue[place];
    if (!starts(pass, job) && count_rival_reservations(pass, job) >= pass->outcome->rules.depth)
        return explain_from(pass, place + 1);

    Claim claim = starts(pass, job) ? claim_of_running(pass, job) : earliest_claim(pass, job);
    int index = pass->claim_count++;
    pass->claims[index] = claim;
    gboolean explained =
        starts(pass, job)
            ? (!is_overbooked(pass) && explain_from(pass, place + 1)) || move_heads_from(pass, 0, place)
            : place_claim(pass, &claim, try_reservation, &(Branch){pass, index, place});
    pass->claim_count--;
    return explained;
}

/* Under EASY every reservation is a head, so it is a time and no more, and no search is needed. */
static gboolean heads_still_fit(const Shares *placement, gpointer data)
{
    Pass *pass = data;
    pass->claims[pass->claim_count - 1].shares = *placement;
    for (const Claim *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++)
        if (claim->is_head && !place_claim(pass, claim, NULL, NULL))
            return FALSE;
    return TRUE;
}

/* Dividing two jobs among the same nodes, or the same blocks or trees, is a packing problem, at which the
 * engine is greedy. */
static gboolean has_split_claim(const Pass *pass)
{
    for (const Claim *claim = pass->claims; claim < pass->claims + pass->claim_count; claim++) {
        const ModelJob *job = &pass->model->jobs[claim->job];
        gboolean is_confined = job->nodes > 1 && pass->model->network > NETWORK_ONE_TREE;
        if ((claim->is_head || claim == &pass->claims[pass->claim_count - 1]) &&
            (job->parts != job->nodes || is_confined))
            return TRUE;
    }
    return FALSE;
}

static char *check_easy_job(Pass *pass, int job, Evidence *evidence)
{
    Claim claim = starts(pass, job) ? claim_of_running(pass, job) : claim_from(pass, job, pass->now);
    int rivals = count_rival_reservations(pass, job);
    pass->claims[pass->claim_count++] = claim;
    if (starts(pass, job)) {
        evidence->passings += rivals > 0;
        return heads_still_fit(&claim.shares, pass)
                   ? NULL
                   : g_strdup_printf("job %d delays a reservation at %d", job, pass->now);
    }
    evidence->refusals += place_claim(pass, &claim, NULL, NULL);
    if ((rivals == 0 || !has_split_claim(pass)) && place_claim(pass, &claim, heads_still_fit, pass))
        return g_strdup_printf("job %d could start at %d without harm, but waits", job, pass->now);
    pass->claim_count--;
    if (rivals == 0) {
        claim = earliest_claim(pass, job);
        pass->claims[pass->claim_count++] = claim;
    }
    return NULL;
}

static char *check_deep_pass(Pass *pass, Evidence *evidence)
{
    while (pass->queue_length > 0 && !starts(pass, pass->queue[pass->queue_length - 1]))
        pass->queue_length--;
    if (!explain_from(pass, 0))
        return g_strdup_printf("a job delays a reservation at %d", pass->now);
    evidence->passings += pass->trials > 0 && pass->trials <= MOST_TRIALS;
    evidence->undecided += pass->trials > MOST_TRIALS;
    return NULL;
}

static void reconstruct(Pass *pass, const int *order)
{
    for (int place = 0; place < pass->model->job_count; place++) {
        int job = order[place];
        if (is_queued(pass->outcome, job, pass->now))
            pass->queue[pass->queue_length++] = job;
        else if (runs_at(&pass->outcome->results[job], pass->now))
            pass->claims[pass->claim_count++] = claim_of_running(pass, job);
    }
}

char *check_reservations(const Outcome *outcome, Evidence *evidence)
{
    if (outcome->rules.depth <= 0 || outcome->rules.jobs_per_gpu > 1)
        return NULL;
    int order[MAX_JOBS];
    sort_queue(outcome->model, outcome->rules.order, order);
    char *breach = NULL;
    for (int time = next_instant(outcome, NONE); time != NONE && breach == NULL;
         time = next_instant(outcome, time)) {
        if (!is_pass_known(outcome, time))
            continue;
        Pass pass = {.outcome = outcome, .model = outcome->model, .now = time};
        reconstruct(&pass, order);
        if (outcome->rules.depth > 1)
            breach = check_deep_pass(&pass, evidence);
        for (int place = 0; place < pass.queue_length && outcome->rules.depth == 1 && breach == NULL; place++)
            breach = check_easy_job(&pass, pass.queue[place], evidence);
    }
    return breach;
}
