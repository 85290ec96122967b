#include "whatif/moves.h"

#include "base/constraint.h"
#include "base/quantity.h"
#include "base/words.h"
#include "whatif/cards.h"
#include "whatif/change.h"
#include "whatif/places.h"
#include "whatif/selection.h"
#include "whatif/speed.h"

#include <math.h>

/* Of a GPU by a job that was not measured, at hopeful speeds. */
static const double least_use = 0.5;

/* Jobs come in bursts, so queues are long well before a piece is busy all the time. */
static const double heavy_load = 0.8;

/* A piece as the cluster has it in the end. */
typedef struct {
    const Piece *piece;
    Bitset *nodes;
    gint64 count;
    gint64 mem_mb;     /* of one, at the least; 0 if unknown */
    gint64 parts;      /* the shards or mps of one; 1 for a MIG instance */
    gboolean is_guess; /* its memory */
    double held_s;     /* the time for which the moved jobs need a whole one, summed */
    GByteArray *open;  /* by request: 0 until known, then 1 + whether such a job could run there */
} Berth;

/* Why a job keeps its GPU, in the order of `reasons`. */
typedef enum {
    STAYS_WIDE,
    STAYS_AWAY,
    STAYS_UNMEASURED,
    STAYS_LARGE,
    MOVES,
} Verdict;

static const char *const reasons[MOVES] = {
    "need several GPUs or a whole node, or have a share already",
    "cannot run there",
    "have no measured GPU memory",
    "need too much of a GPU",
};

typedef struct {
    GpusimSchedule *schedule;
    const WhatIf *what_if;
    guint32 seed;
    GArray *berths;
    gboolean knows_memory; /* of some job in the trace */
    gint64 verdicts[MOVES + 1];
    gint64 unchecked;    /* moved jobs whose memory is unknown */
    double cpus, mem_mb; /* of the moved jobs, summed */
} Mover;

static void berth_clear(gpointer data)
{
    Berth *berth = data;
    g_free(berth->nodes);
    g_byte_array_unref(berth->open);
}

static Berth find_berth(const GpusimCluster *cluster, const WhatIf *what_if, const Piece *piece)
{
    Berth berth = {piece, bitset_new(cluster->node_count), .parts = 1, .open = g_byte_array_new()};
    for (guint index = 0; index < cluster->node_count; index++) {
        const Node *node = &cluster->nodes[index];
        if (what_if->only_on != NULL && !bitset_has(what_if->only_on, index))
            continue;
        for (guint g = 0; g < node->group_count; g++) {
            const GpuGroup *group = &node->groups[g];
            if (group->divided_by != what_if->number || group->type != piece->type || node->down)
                continue;
            gboolean is_guess = FALSE;
            gint64 mem_mb = card_memory_mb(cluster, node, group, &is_guess);
            berth.mem_mb = berth.count == 0 ? mem_mb : MIN(berth.mem_mb, mem_mb);
            berth.is_guess |= is_guess;
            berth.parts = MAX(1, node->shards + node->mps);
            berth.count += group->count;
            bitset_add(berth.nodes, index);
        }
    }
    return berth;
}

static gboolean node_suits(const Subject *subject, const Node *node)
{
    Totals held = request_held(&subject->request);
    return held.cpus <= node->cpus - node->system_cpus &&
           (node->mem_mb == 0 || held.mem_mb <= node->mem_mb - node->system_mem_mb) &&
           (subject->cluster->inferred ||
            constraint_matches(trace_text(subject->trace, subject->request.constraint), node->features));
}

/* Whether the job takes any card, or asks for the one that the piece is made of. */
static gboolean accepts_card(const Subject *subject, const Piece *piece)
{
    const Request *request = &subject->request;
    const char *asked = trace_text(subject->trace, request->gpus[0].type);
    gboolean may_lapse = (request->flags & REQUEST_TYPE_OBSERVED) || subject->cluster->inferred;
    return *asked == '\0' || (piece->card != NULL && same_word(asked, piece->card)) ||
           (may_lapse && cluster_find_gpu_type(subject->cluster, asked) == 0);
}

/* Whether it accepts the card, and one of its partitions has a suitable node with the piece. */
static gboolean could_run(const Subject *subject, const Berth *berth)
{
    const GpusimCluster *cluster = subject->cluster;
    const Request *request = &subject->request;
    if (!accepts_card(subject, berth->piece) || request->required_nodes != 0 || request->reservation != 0)
        return FALSE;
    g_autofree Bitset *nodes = subject_nodes(subject);
    BITSET_FOREACH (node, berth->nodes, cluster->node_count)
        if (bitset_has(nodes, node) && node_suits(subject, &cluster->nodes[node]))
            return TRUE;
    return FALSE;
}

/* Instances of Gres= that a job could have had on the site are no change to it. */
static gboolean is_familiar(const Mover *mover, const Subject *subject, const Berth *berth)
{
    return mover->what_if->number == 0 && mover->what_if->kind == WHAT_IF_MIG &&
           (subject->pace.site_types & type_bit(berth->piece->type));
}

/* The line changes jobs with the same request alike, so the answer is kept by the request that they had. */
static gboolean is_open_to(Berth *berth, const Subject *subject)
{
    while (berth->open->len <= subject->job.request)
        g_byte_array_append(berth->open, &(guint8){0}, 1);
    guint8 *answer = &berth->open->data[subject->job.request];
    if (*answer == 0)
        *answer = could_run(subject, berth) ? 2 : 1;
    return *answer == 2;
}

/* The share of one piece that a job needs, by its memory and by the fraction that it asks for. */
static double share_needed(const Subject *subject, const Berth *berth)
{
    double of_memory = berth->mem_mb > 0 ? subject->job.gpu_mem_mb / (double)berth->mem_mb : 0;
    return MAX(of_memory, subject->request.gpu_milli / 1000.0 / berth->piece->share);
}

static gint64 least_parts(const Mover *mover, const Berth *berth)
{
    return MAX(1, berth->parts / MAX(1, mover->what_if->per_gpu));
}

static gint64 parts_needed(const Mover *mover, const Subject *subject, const Berth *berth)
{
    gint64 parts = (gint64)ceil(share_needed(subject, berth) * (double)berth->parts - 1e-9);
    return MAX(parts, least_parts(mover, berth));
}

/* A job that would leave no room for another gains nothing from shards. */
static gboolean fits(const Mover *mover, const Subject *subject, const Berth *berth)
{
    gint64 for_others = mover->what_if->kind == WHAT_IF_MIG ? 0 : least_parts(mover, berth);
    return parts_needed(mover, subject, berth) + for_others <= berth->parts;
}

static gboolean is_measured(const Job *job, const Request *request)
{
    return job->gpu_mem_mb > 0 || request->gpu_milli > 0;
}

/* A job takes the smallest MIG instance that it is known to fit. Among equals it draws lots, in proportion to
 * how many there are of each. */
static Verdict choose_berth(Mover *mover, const Subject *subject, Berth **chosen)
{
    const Request *request = &subject->request;
    Totals held = request_held(request);
    if (count_gpus(held.gpus) != 1 || held.nodes > 1 || (request->flags & REQUEST_EXCLUSIVE) ||
        (mover->what_if->kind == WHAT_IF_MIG && is_mig_type(trace_text(subject->trace, held.gpus[0].type))))
        return STAYS_WIDE;
    gboolean measured = is_measured(&subject->job, request);
    Verdict verdict = STAYS_AWAY;
    double smallest = G_MAXDOUBLE;
    gint64 among = 0;
    for (guint i = 0; i < mover->berths->len; i++) {
        Berth *berth = &g_array_index(mover->berths, Berth, i);
        if (is_familiar(mover, subject, berth) || !is_open_to(berth, subject))
            continue;
        if (!measured && mover->knows_memory)
            return STAYS_UNMEASURED;
        verdict = MAX(verdict, STAYS_LARGE);
        double size = measured ? berth->piece->share : 1;
        if (!fits(mover, subject, berth) || size > smallest)
            continue;
        among = (size < smallest ? 0 : among) + berth->count;
        smallest = size;
        if (job_lot(&subject->job, ~((guint64)i << 32 | mover->seed)) * (double)among < (double)berth->count)
            *chosen = berth;
        verdict = MOVES;
    }
    return verdict;
}

static void move(Mover *mover, Subject *subject, Berth *berth)
{
    Request *request = &subject->request;
    Totals held = request_held(request);
    double share = 1;
    Name type =
        names_intern(subject->trace->names, names_text(subject->cluster->gpu_types, berth->piece->type));
    mover->cpus += held.cpus;
    mover->mem_mb += (double)held.mem_mb;
    mover->unchecked += !is_measured(&subject->job, request);
    if (subject->job.gpu_mem_mb > 0 && berth->is_guess)
        warn_of_guessed_memory(mover->schedule->warnings, trace_text(subject->trace, type), berth->mem_mb);
    slow_for_fewer_cpus(subject, mover->what_if,
                        berth->piece->share / (double)MAX(1, mover->what_if->per_gpu));
    if (mover->what_if->kind == WHAT_IF_MIG) {
        slow_on_instance(subject, mover->what_if, berth->piece);
        replace_gpus(request, (GpuCount){type, 1});
    } else {
        gint64 parts = parts_needed(mover, subject, berth);
        double use = job_gpu_use(subject->trace, &subject->job);
        share = MAX((double)parts / (double)berth->parts, use > 0 ? use : least_use);
        slow_beside_others(subject, mover->what_if, 1 + (berth->parts - parts) / least_parts(mover, berth));
        replace_gpus(request, (GpuCount){0});
        request->shards = (GpuCount){type, (gint32)parts};
        request->flags |= REQUEST_TIME_SLICED | (mover->what_if->kind == WHAT_IF_MPS ? REQUEST_MPS : 0);
    }
    berth->held_s += share * (double)subject->job.run_s * subject->pace.slowdown;
    subject_keep(subject);
}

static Subject changed_job(const Mover *mover, guint32 index)
{
    Subject subject = subject_of(mover->schedule->cluster, mover->schedule->variant, index);
    apply_changes(mover->what_if->changes, &subject);
    return subject;
}

static gboolean keep_movable(Mover *mover, GArray *jobs, GError **error)
{
    guint32 *indices = (guint32 *)jobs->data;
    guint kept = 0;
    for (guint i = 0; i < jobs->len; i++) {
        Subject subject = changed_job(mover, indices[i]);
        Totals held = request_held(&subject.request);
        Berth *berth = NULL;
        if (count_gpus(held.gpus) == 0)
            continue;
        mover->verdicts[choose_berth(mover, &subject, &berth)]++;
        if (berth != NULL && berth->mem_mb == 0 && subject.job.gpu_mem_mb > 0)
            return fail(error,
                        "the trace has each job's GPU memory, but that of these GPUs is unknown; add it, "
                        "as in Memory=48G or with a line GPUs=ALL Memory=48G");
        if (berth != NULL)
            indices[kept++] = indices[i];
    }
    g_array_set_size(jobs, kept);
    return TRUE;
}

static void report(const Mover *mover, guint moved)
{
    g_autoptr(GString) stay = g_string_new(NULL);
    for (Verdict verdict = 0; verdict < MOVES; verdict++)
        if (mover->verdicts[verdict] > 0)
            g_string_append_printf(stay, "%s%" G_GINT64_FORMAT " %s",
                                   stay->len > 0 ? "; " : " Of the other GPU jobs, ",
                                   mover->verdicts[verdict], reasons[verdict]);
    g_string_append(stay, stay->len > 0 ? "." : "");
    if (moved > 0)
        warn_about(mover->schedule->notes, GPUSIM_KIND_WHAT_IF, mover->what_if->text,
                   "'%.120s' moves %u job%s.%s", mover->what_if->text, moved, plural(moved), stay->str);
    else
        warn_about(mover->schedule->warnings, GPUSIM_KIND_NO_EFFECT, mover->what_if->text,
                   "'%.120s' moves no job.%s", mover->what_if->text, stay->str);
    if (mover->unchecked > 0)
        warn_as(mover->schedule->warnings, GPUSIM_KIND_GUESS,
                "The trace has no GPU memory, so the %" G_GINT64_FORMAT
                " job%s that '%.120s' moves %s taken to fit.",
                mover->unchecked, plural(mover->unchecked), mover->what_if->text,
                mover->unchecked == 1 ? "is" : "are");
}

/* Jobs keep the CPUs and memory that they asked for with a whole GPU, and a node may run out of those first.
 */
static void warn_of_full_nodes(const Mover *mover, guint moved)
{
    const GpusimCluster *cluster = mover->schedule->cluster;
    guint first = bitset_next(g_array_index(mover->berths, Berth, 0).nodes, cluster->node_count, 0);
    if (moved == 0 || first == cluster->node_count)
        return;
    const Node *node = &cluster->nodes[first];
    gint64 places = (gint64)(node->mps > 0 ? 1 : node->gpus) * MAX(1, mover->what_if->per_gpu);
    double by_cpus = node->cpus / MAX(1, mover->cpus / moved);
    double by_memory =
        node->mem_mb > 0 && cluster->tracks_memory ? node->mem_mb / MAX(1, mover->mem_mb / moved) : by_cpus;
    if (ceil(MIN(by_cpus, by_memory)) < (double)places)
        warn_as(mover->schedule->warnings, GPUSIM_KIND_MISLEADING,
                "Node %s has %" G_GINT64_FORMAT
                " places on its GPUs, but %s for only about %.0f of the jobs that move; %s on that line "
                "makes them ask for less.",
                node->name, places, by_cpus <= by_memory ? "CPUs" : "memory", MIN(by_cpus, by_memory),
                by_cpus <= by_memory ? "SetCPUs=" : "SetMem=");
}

/* Jobs that moved wait for their piece, however many whole cards are idle. */
static void warn_of_overload(const Mover *mover, const GArray *jobs)
{
    const GpusimTrace *trace = mover->schedule->trace;
    const GpusimCluster *cluster = mover->schedule->cluster;
    gint64 longest_s = 0;
    for (guint i = 0; i < jobs->len; i++)
        longest_s = MAX(longest_s, trace_job(trace, g_array_index(jobs, guint32, i))->run_s);
    gint64 span_s = jobs->len == 0 ? 0
                                   : trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit -
                                         trace_job(trace, trace->by_submit[0])->submit;
    for (guint i = 0; i < mover->berths->len && span_s > longest_s; i++) {
        const Berth *berth = &g_array_index(mover->berths, Berth, i);
        gint64 count = mover->what_if->kind == WHAT_IF_MPS ? bitset_count(berth->nodes, cluster->node_count)
                                                           : berth->count;
        double load = berth->held_s / (double)span_s / (double)MAX(1, count);
        const char *type = names_text(cluster->gpu_types, berth->piece->type);
        if (load > heavy_load)
            warn_as(
                mover->schedule->warnings, GPUSIM_KIND_MISLEADING,
                "The jobs that '%.120s' moves need at least %.0f%% of the time of its %" G_GINT64_FORMAT
                " %s%s%s%s, and queue there even if other GPUs are idle; Jobs=50%% or a test on that line "
                "moves fewer.",
                mover->what_if->text, 100 * load, count, type, *type != '\0' ? " " : "",
                mover->what_if->kind == WHAT_IF_MIG ? "instance" : "GPU", plural(count));
    }
}

gboolean move_jobs(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GArray *jobs,
                   GError **error)
{
    g_autoptr(GArray) berths = g_array_new(FALSE, FALSE, sizeof(Berth));
    g_array_set_clear_func(berths, berth_clear);
    for (guint i = 0; i < what_if->pieces->len; i++) {
        Berth berth = find_berth(schedule->cluster, what_if, &g_array_index(what_if->pieces, Piece, i));
        g_array_append_val(berths, berth);
    }
    Mover mover = {.schedule = schedule,
                   .what_if = what_if,
                   .seed = seed,
                   .berths = berths,
                   .knows_memory = knows_gpu_memory(schedule->trace)};
    if (!keep_movable(&mover, jobs, error))
        return FALSE;
    keep_share(schedule, what_if, seed, jobs);
    if (what_if->number == 0 && jobs->len == 0 &&
        mover.verdicts[STAYS_UNMEASURED] + mover.verdicts[STAYS_LARGE] == 0)
        return TRUE; /* the site had these devices already */
    for (guint i = 0; i < jobs->len; i++) {
        Subject subject = changed_job(&mover, g_array_index(jobs, guint32, i));
        Berth *berth = NULL;
        if (choose_berth(&mover, &subject, &berth) == MOVES && berth != NULL)
            move(&mover, &subject, berth);
    }
    report(&mover, jobs->len);
    warn_of_full_nodes(&mover, jobs->len);
    warn_of_overload(&mover, jobs);
    return TRUE;
}
