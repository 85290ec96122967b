#include "engine/requests/admission.h"

#include "base/duration.h"
#include "base/huge-pages.h"
#include "engine/requests/extensions.h"
#include "engine/requests/objections.h"
#include "engine/requests/reruns.h"
#include "engine/requests/together.h"
#include "engine/requests/topology.h"
#include "engine/resources/shape-classes.h"

/* The flags of a QOS that lift a partition's bounds on nodes. */
#define NODE_WAIVERS (QOS_PARTITION_MAX_NODES | QOS_PARTITION_MIN_NODES)
G_STATIC_ASSERT(NODE_WAIVERS / QOS_PARTITION_MAX_NODES == 3);

/* A variant of a request is a combination of NODE_WAIVERS, from 0 to 3, and perhaps this. */
enum {
    WITHOUT_RESERVATION = 4
};

/* A request in one of the partitions that it lists. */
typedef struct {
    const Shape *shape; /* NULL if it can never run there */
    Name reason;
    JobSize whole_nodes; /* the least that it would hold, if it is exclusive */
} Option;

/* What was found out about one request. */
typedef struct {
    guint first_option, option_count;
    QosFlags waivers;
    Assumptions assumed;
    Totals asked;
} Verdict;

typedef struct {
    Admission *admission;
    GpusimSchedule *schedule;
    GHashTable *known_shapes;
    GArray *options;
    Verdict *verdicts;      /* by variant, then by request */
    Extensions *extensions; /* made when needed */
    gboolean has_waivers;
    gboolean splits_by_user, has_components;
    guint audience_tally;
    gboolean has_first_fit;
    gint64 assumed[16]; /* how many jobs each assumption was made for */
} Judge;

guint count_cpu_rows(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    gboolean asked = FALSE;
    for (guint i = 0; i < trace->requests->len; i++)
        asked |=
            (((const Request *)g_ptr_array_index(trace->requests, i))->flags & REQUEST_OVERSUBSCRIBE) != 0;
    guint rows = 1;
    for (const Partition *partition = cluster->partitions;
         partition < cluster->partitions + cluster->partition_count; partition++)
        if (partition->oversubscribe == SHARE_FORCE || (partition->oversubscribe == SHARE_YES && asked))
            rows = MAX(rows, (guint)partition->jobs_per_core);
    return rows;
}

gboolean trace_has_gpu_jobs(const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->requests->len; i++) {
        const Request *request = g_ptr_array_index(trace->requests, i);
        if (request->gpus[0].count > 0 || request->held.gpus[0].count > 0 || request->shards.count > 0)
            return TRUE;
    }
    return FALSE;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level */
static const Shape *intern_shape(Judge *judge, const Shape *shape)
{
    Shape *known = g_hash_table_lookup(judge->known_shapes, shape);
    if (known != NULL)
        return known;
    known = g_new(Shape, 1);
    *known = *shape;
    known->index = judge->admission->shapes->len;
    g_ptr_array_add(judge->admission->shapes, known);
    g_hash_table_add(judge->known_shapes, known);
    judge->splits_by_user |= shape->exclusive_user;
    judge->admission->has_clashes |=
        shape->exclusive_user || shape->rows > 1 || shape->exclusive_blocks != NULL;
    if (shape->switches > 0) {
        Shape any = *shape;
        any.switches = any.switch_wait_s = 0;
        any.any_switches = NULL;
        known->any_switches = intern_shape(judge, &any);
    }
    return known;
}

static JobSize size_of_whole_nodes(const GpusimSchedule *schedule, const Shape *shape)
{
    gint64 cpus = G_MAXINT32;
    gint64 gpus = G_MAXINT32;
    BITSET_FOREACH (index, shape->nodes, schedule->cluster->node_count) {
        const Node *node = &schedule->cluster->nodes[index];
        cpus = MIN(cpus, (node->cpus - node->system_cpus) / (shape->one_thread ? node->threads : 1));
        gpus = MIN(gpus, node->gpus);
    }
    JobSize size = size_of_shape(schedule, shape);
    size.cpus = MAX(size.cpus, size.nodes * cpus);
    size.gpus = MAX(size.gpus, size.nodes * gpus);
    return size;
}

static void add_option(Judge *judge, const Request *request, const char *name, Verdict *verdict)
{
    Shape shape = {0};
    g_autofree char *reason = resolve_in_partition(judge->admission->resolver, request, name,
                                                   verdict->waivers, &shape, &verdict->assumed);
    if (judge->has_first_fit)
        apply_first_fit(&shape);
    Option option = {.shape = reason == NULL ? intern_shape(judge, &shape) : NULL,
                     .reason = reason != NULL ? names_intern(judge->schedule->reasons, reason) : 0};
    if (reason == NULL && shape.exclusive)
        option.whole_nodes = size_of_whole_nodes(judge->schedule, option.shape);
    for (guint i = verdict->first_option; i < judge->options->len && option.shape != NULL; i++)
        if (g_array_index(judge->options, Option, i).shape == option.shape)
            return;
    g_array_append_val(judge->options, option);
    verdict->option_count++;
}

static void judge_request(Judge *judge, const Request *request, QosFlags waivers, Verdict *verdict)
{
    g_auto(GStrv) names =
        g_strsplit(trace_text(judge->schedule->trace, request->partitions), ",", MAX_PARTITIONS);
    *verdict =
        (Verdict){.first_option = judge->options->len, .waivers = waivers, .asked = request_totals(request)};
    if (names[0] == NULL)
        add_option(judge, request, "", verdict);
    for (char **name = names; *name != NULL; name++)
        add_option(judge, request, g_strstrip(*name), verdict);
}

const Client *admission_client(Admission *admission, const Job *job, guint partition)
{
    const Client *client = clients_find(&admission->clients, job, partition);
    if (client->index == admission->limits.checks->len)
        limits_add_client(&admission->limits, client);
    return client;
}

gint64 admission_own_limit(const Admission *admission, const Job *job, const Client *client)
{
    const Partition *partition = &admission->clients.cluster->partitions[client->partition];
    /* A job that is running when the replay begins keeps its extension. */
    gpointer first_s =
        admission->first_limits != NULL ? g_hash_table_lookup(admission->first_limits, job) : NULL;
    if (first_s != NULL &&
        (job->start == GPUSIM_NO_TIME || job->start >= admission->clients.trace->window_start))
        return (gint64)GPOINTER_TO_SIZE(first_s);
    if (job->limit_s >= 0)
        return job->limit_s;
    if (admission->knows_run_times && job_ended(job))
        return job->run_s;
    if (admission->knows_run_times)
        return MAX(job->run_s,
                   (job->fate == FATE_CANCELLED ? job->end : admission->clients.trace->last_time) -
                       job->submit);
    gint64 limit_s = job->limit_s == LIMIT_UNSTATED && partition->default_limit_s > 0
                         ? partition->default_limit_s
                         : partition->max_limit_s;
    return MIN(limit_s, limits_longest_s(&admission->limits, client));
}

gint64 admission_limit(const Admission *admission, const Job *job, const Client *client)
{
    gint64 own_s = admission_own_limit(admission, job, client);
    const Pace *pace = trace_pace(admission->clients.trace, job);
    if (pace == NULL || pace->stretch <= 1 || own_s >= GPUSIM_UNLIMITED)
        return own_s;
    gint64 longest_s = MIN(admission->clients.cluster->partitions[client->partition].max_limit_s,
                           limits_longest_s(&admission->limits, client));
    return MAX(own_s, MIN(slowed_seconds((double)own_s, pace->stretch), longest_s));
}

/* Where it matters who runs a job, jobs with the same request differ in shape. */
static const Shape *shape_for_owner(Judge *judge, const Shape *shape, Name user, const Client *client)
{
    if (!judge->splits_by_user && judge->audience_tally == 0)
        return shape;
    Shape own = *shape;
    own.user = judge->splits_by_user ? user : 0;
    if (judge->audience_tally != 0 && own.tallies[1] == 0) {
        own.tallies[own.tallies[0] != 0] = (guint16)(judge->audience_tally + client->audience);
        own.simple = FALSE;
    }
    return intern_shape(judge, &own);
}

/* Whether the job really started before the reservation of that name, and so was in an earlier one. */
static gboolean predates_reservation(const Judge *judge, const Job *job, const Verdict *verdict)
{
    const Shape *shape = g_array_index(judge->options, Option, verdict->first_option).shape;
    if (shape == NULL || shape->reservation == 0 || job->start == GPUSIM_NO_TIME)
        return FALSE;
    const Reservation *reservation =
        &g_array_index(judge->schedule->cluster->reservations, Reservation, shape->reservation - 1);
    return reservation->is_listed && !reservation->flexible && job->start < reservation->start;
}

/* The variants of a request are judged when a job first needs them. */
static const Verdict *find_variant(Judge *judge, const Job *job, QosFlags waivers, gboolean drops_reservation)
{
    const GpusimTrace *trace = judge->schedule->trace;
    gsize variant = waivers / QOS_PARTITION_MAX_NODES + (drops_reservation ? WITHOUT_RESERVATION : 0);
    Verdict *verdict = &judge->verdicts[variant * trace->requests->len + job->request];
    if (verdict->option_count == 0) {
        Request request = *trace_request(trace, job);
        request.reservation = drops_reservation ? 0 : request.reservation;
        judge_request(judge, &request, waivers, verdict);
        verdict->assumed |= drops_reservation ? ASSUMED_NO_RESERVATION : 0;
    }
    return verdict;
}

static const Verdict *find_verdict(Judge *judge, const Job *job)
{
    const Qos *qos = judge->has_waivers ? clients_find_qos(&judge->admission->clients, job) : NULL;
    QosFlags waivers = qos != NULL ? qos->flags & NODE_WAIVERS : 0;
    const Verdict *verdict = find_variant(judge, job, waivers, FALSE);
    return predates_reservation(judge, job, verdict) ? find_variant(judge, job, waivers, TRUE) : verdict;
}

/* NULL if there is no objection, and then `application` is complete. The caller frees the result. */
static char *apply_for(Judge *judge, const Option *option, Application *application)
{
    if (option->shape == NULL)
        return g_strdup(names_text(judge->schedule->reasons, option->reason));
    application->client = admission_client(judge->admission, application->job, option->shape->partition);
    application->shape = option->shape;
    application->whole_nodes = option->shape->exclusive ? &option->whole_nodes : NULL;
    return find_objection(&judge->admission->limits, judge->schedule, application);
}

/* Makes the job's entries as if it were submitted with `limit_s`. Returns why it can run nowhere, or 0. */
static Name enter_job(Judge *judge, guint32 index, const Verdict *verdict, gint64 limit_s)
{
    Admission *admission = judge->admission;
    GpusimSchedule *schedule = judge->schedule;
    const Job *job = trace_job(schedule->trace, index);
    Run *run = &schedule->runs[index];
    gboolean competes = job->fate != FATE_REFUSED && (run->eligible != GPUSIM_NO_TIME ||
                                                      request_depends(trace_request(schedule->trace, job)));
    char kind = job->id[strspn(job->id, "0123456789")];
    judge->has_components |= kind == '+';

    gboolean can_run = FALSE;
    Name reason = 0;
    for (guint i = 0; i < verdict->option_count; i++) {
        const Option *option = &g_array_index(judge->options, Option, verdict->first_option + i);
        Application application = {.job = job, .limit_s = limit_s};
        g_autofree char *objection = apply_for(judge, option, &application);
        if (objection != NULL || application.client == NULL) {
            reason = reason != 0 ? reason : names_intern(schedule->reasons, objection);
            continue;
        }
        const Client *client = application.client;
        can_run = TRUE;
        run->limit_s = admission_limit(admission, job, client);
        run->partition = (gint16)(verdict->option_count == 1 ? (int)client->partition : -1);
        if (competes)
            admission->entries[admission->entry_count++] =
                (QueueEntry){.shape = shape_for_owner(judge, option->shape, job->user, client),
                             .job = index,
                             .client = client->index,
                             .is_task = kind == '_',
                             .is_component = kind == '+',
                             .awaits = AWAITS_SUBMISSION};
    }
    return can_run ? 0 : reason;
}

/* Tries a job that really ran with the limit that it had before an operator extended it. */
static Name enter_as_submitted(Judge *judge, guint32 index, const Verdict *verdict, Name reason)
{
    Admission *admission = judge->admission;
    const Job *job = trace_job(judge->schedule->trace, index);
    if (judge->extensions == NULL) {
        judge->extensions = extensions_new(judge->schedule);
        admission->first_limits = g_hash_table_new(NULL, NULL);
    }
    gboolean is_presumed = FALSE;
    gint64 first_s = extensions_find_first_limit(judge->extensions, index, &is_presumed);
    if (first_s == job->limit_s || first_s == 0)
        return reason;
    g_hash_table_insert(admission->first_limits, (gpointer)job, GSIZE_TO_POINTER(first_s));
    reason = enter_job(judge, index, verdict, first_s);
    if (reason != 0)
        g_hash_table_remove(admission->first_limits, job);
    judge->schedule->presumed_extensions += reason == 0 && is_presumed;
    return reason;
}

/* `first_row` is the job's own, or that of its first run if its rows count as one job. */
static void admit_job(Judge *judge, guint32 index, const Job *first_row)
{
    GpusimSchedule *schedule = judge->schedule;
    const Job *job = trace_job(schedule->trace, index);
    const Verdict *verdict = find_verdict(judge, job);
    Run *run = &schedule->runs[index];
    schedule_init_run(schedule, index, &verdict->asked);
    run->submit = first_row->submit;
    run->eligible = first_row->eligible;
    Name reason = enter_job(judge, index, verdict, job->limit_s);
    if (reason != 0 && job->limit_s > 0 && job_really_ran(schedule->trace, job))
        reason = enter_as_submitted(judge, index, verdict, reason);
    if (reason != 0) {
        run->state = RUN_REJECTED;
        run->reason = reason;
    }
    for (guint bit = 0; verdict->assumed >> bit != 0 && reason == 0; bit++)
        judge->assumed[bit] += verdict->assumed >> bit & 1;
}

static void admit_in_order(Judge *judge, gboolean merges_reruns)
{
    GpusimSchedule *schedule = judge->schedule;
    const GpusimTrace *trace = schedule->trace;
    g_autofree guint32 *stands_for = merges_reruns ? match_reruns(trace) : NULL;
    for (guint i = 0; i < trace->jobs->len; i++) {
        guint32 row = trace->by_submit[i];
        guint32 index = stands_for != NULL ? stands_for[row] : row;
        if (index != row && schedule->runs[row].nodes == 0) {
            schedule_init_run(schedule, row, &judge->verdicts[trace_job(trace, row)->request].asked);
            schedule->runs[row].state = RUN_MERGED;
            schedule->merged++;
        }
        if (index != G_MAXUINT32)
            admit_job(judge, index, trace_job(trace, row));
    }
    if (schedule->merged > 0)
        warn(schedule->warnings,
             "%u row%s of jobs that were preempted and requeued count as skipped: each such job is replayed "
             "once, from its first submission and with the length of its last run.",
             schedule->merged, plural(schedule->merged));
}

static void warn_of_assumptions(const Judge *judge)
{
    static const char *const sentences[] = {
        "have no memory request in the trace and no default in the configuration, so they hold no memory",
        "held whole nodes though they asked for less, so they are taken to be --exclusive",
        "have a constraint on their nodes together, such as [a|b] or a*2, which is applied node by node or "
        "not at all",
        "have constraints, which are ignored because an inferred cluster has no features",
        "name no partition and none is the default, so they go to the first",
        "name a reservation that was not given, so they run like any other; scontrol show reservation > "
        "reservations.txt supplies it",
        "ask for licences that the configuration does not have, and never wait for those",
        "ask for shard or mps, which is left out because the cluster is inferred or they ask for whole GPUs "
        "too",
        "give --gres-flags=enforce-binding, which has no effect because the sockets of the GPUs are not "
        "known; "
        "Cores= in gres.conf gives them",
    };
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(judge->schedule->cluster, &info);
    gboolean has_memory = judge->schedule->cluster->tracks_memory && info.mem_mb > 0;
    for (guint bit = 0; bit < G_N_ELEMENTS(sentences); bit++)
        if (judge->assumed[bit] > 0 && (has_memory || 1 << bit != ASSUMED_NO_MEMORY))
            warn(judge->schedule->warnings, "%" G_GINT64_FORMAT " of the jobs %s.", judge->assumed[bit],
                 sentences[bit]);
    if (judge->admission->first_limits != NULL && g_hash_table_size(judge->admission->first_limits) > 0)
        warn(
            judge->schedule->warnings,
            "%u of the jobs ran with a time limit above MaxTime or MaxWall, which is taken for an operator's "
            "extension: they are planned with their --time or that cap, and run whole.",
            g_hash_table_size(judge->admission->first_limits));
    if (info.gpus > 0 && !trace_has_gpu_jobs(judge->schedule->trace) &&
        judge->schedule->trace->tried->len == 0)
        warn_as(
            judge->schedule->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
            "The cluster has GPUs, but no job in the trace asks for one, so waits for GPUs are not replayed. "
            "sacct shows them only with gres/gpu in AccountingStorageTRES.");
    if (judge->admission->knows_run_times)
        warn_as(judge->schedule->warnings, GPUSIM_KIND_GUESS,
                "The trace has no time limits, so plans use the real run times. That is perfect "
                "knowledge, which no scheduler has.");
}

void admit_jobs(Admission *admission, const Layout *layout, GpusimSchedule *schedule,
                const GpusimSetup *setup)
{
    const GpusimTrace *trace = schedule->trace;
    *admission = (Admission){
        .resolver = resolver_new(layout, trace, schedule->release),
        .shapes = g_ptr_array_new_with_free_func(g_free),
        .knows_run_times = !trace->has_limits && trace->jobs->len > 0,
    };
    clients_init(&admission->clients, schedule->cluster, trace, setup_has_timers(setup));
    limits_init(&admission->limits, &admission->clients);
    g_autoptr(GHashTable) known_shapes = g_hash_table_new(shape_hash, shape_equal);
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(Option));
    gboolean has_waivers = (accounting_join_flags(&schedule->cluster->accounting) & NODE_WAIVERS) != 0;
    gsize variants = schedule->cluster->reservations->len > 0 ? 2 * WITHOUT_RESERVATION
                     : has_waivers                            ? WITHOUT_RESERVATION
                                                              : 1;
    g_autofree Verdict *verdicts = g_new0(Verdict, variants * trace->requests->len + 1);
    Judge judge = {.admission = admission,
                   .schedule = schedule,
                   .known_shapes = known_shapes,
                   .options = options,
                   .verdicts = verdicts,
                   .has_waivers = has_waivers,
                   .has_first_fit = gpusim_setup_has_behaviour(setup, GPUSIM_BEHAVIOUR_FIRST_FIT_ON_ONE_NODE),
                   .audience_tally = layout->audience_tally};

    gboolean has_lists = FALSE;
    for (guint i = 0; i < trace->requests->len; i++) {
        judge_request(&judge, g_ptr_array_index(trace->requests, i), 0, &verdicts[i]);
        has_lists |= verdicts[i].option_count > 1;
    }
    gsize most_entries = trace->jobs->len;
    for (guint i = 0; i < trace->jobs->len && (has_lists || has_waivers); i++)
        most_entries += find_verdict(&judge, trace_job(trace, i))->option_count - 1;
    QueueEntry *block = prefer_huge_pages(g_new(QueueEntry, most_entries + 2));
    block[0] = (QueueEntry){.job = NO_JOB};
    admission->origin_entries = admission->entries = block + 1;
    admit_in_order(&judge, setup->preempts);
    admission->entries[admission->entry_count] = (QueueEntry){.job = NO_JOB};
    if (judge.has_components)
        admission->entry_count = reject_crowded_components(layout, schedule, admission->entries);
    for (guint i = 0; setup->policy->is_plain && i < admission->shapes->len; i++)
        ((Shape *)admission->shapes->pdata[i])->simple = FALSE;
    classify_shapes(admission->shapes);
    warn_of_assumptions(&judge);
    g_clear_pointer(&judge.extensions, extensions_free);
}

void admission_copy(Admission *copy, const Admission *admission)
{
    *copy = *admission;
    limits_copy(&copy->limits, &admission->limits);
    copy->entries = g_new(QueueEntry, admission->entry_count + 2) + 1;
    copy->entries[-1] = copy->entries[copy->entry_count] = (QueueEntry){.job = NO_JOB};
}

void admission_clear(Admission *admission)
{
    gboolean is_copy = admission->entries != admission->origin_entries;
    limits_clear(&admission->limits);
    g_free(admission->entries - 1);
    if (is_copy)
        return;
    resolver_free(admission->resolver);
    clients_clear(&admission->clients);
    g_clear_pointer(&admission->first_limits, g_hash_table_unref);
    g_ptr_array_unref(admission->shapes);
}
