#include "engine/jobs/dependencies.h"

#include "base/duration.h"
#include "base/words.h"
#include "engine/jobs/archive.h"
#include "engine/jobs/state.h"

/* In the order of CONDITIONS. */
typedef enum {
    AFTER_START,
    AFTER_ANY,
    AFTER_OK,
    AFTER_NOT_OK,
    AFTER_SAME_TASK,
    SINGLETON,
    AFTER_NO_LOSS, /* afterok for a job that really ran: its parents did well enough, unless lost here */
} Condition;

#define CONDITIONS "after|afterany|afterok|afternotok|aftercorr|singleton"

typedef struct {
    guint unmet;    /* terms that must still hold */
    guint possible; /* terms that have not failed */
} GateState;

/* One job's dependency, or that of all the tasks of an array. */
typedef struct {
    GateState initial;
    guint32 index;
    gboolean any;
    gboolean is_open;    /* one of its alternatives holds from the start */
    gboolean is_doomed;  /* it needs the success of a job that is rejected */
    gboolean is_partial; /* some of its jobs are not in the replay, and have no term */
    GPtrArray *waiting;  /* of QueueEntry */
    GPtrArray *parents;  /* of QueueEntry */
} Gate;

typedef struct {
    guint unmet;
    gboolean failed;
    gint64 last_start; /* among its jobs */
} TermState;

/* One condition on some jobs, all of which must meet it. */
typedef struct {
    const Gate *gate;
    Condition condition;
    gint64 delay_s;
    guint32 index;
} Term;

typedef struct {
    gint32 slots;
    GPtrArray *tasks;
} Throttle;

typedef struct {
    gint32 taken;   /* more than there are if so many tasks were running when the replay began */
    GQueue waiting; /* indices of entries */
} Slots;

/* Copies of a replay share all but the last three members, so the entries in here are those of their origin.
 */
struct Dependencies {
    Replay *replay; /* only while they are set up */
    ReleaseFunc release;
    GPtrArray *gates, *terms, *throttles;
    GHashTable *by_id;                 /* job id, array id, or user and name -> the entries so far */
    GHashTable *rejected;              /* the ids of jobs that this cluster rejects, and of their arrays */
    GHashTable *watchers;              /* QueueEntry -> the Terms on it */
    GHashTable *gate_of, *throttle_of; /* by QueueEntry */
    GHashTable *shared;                /* an array's id -> its Gate or Throttle */
    gint64 unknown;
    gboolean is_copy;

    CowArray gate_states, term_states; /* by index */
    GHashTable *slots;                 /* a Throttle that is in use -> its Slots */
};

static void gate_free(gpointer data)
{
    Gate *gate = data;
    g_ptr_array_unref(gate->waiting);
    g_ptr_array_unref(gate->parents);
    g_free(gate);
}

static void throttle_free(gpointer data)
{
    Throttle *throttle = data;
    g_ptr_array_unref(throttle->tasks);
    g_free(throttle);
}

static void slots_free(gpointer data)
{
    g_queue_clear(&((Slots *)data)->waiting);
    g_free(data);
}

static GPtrArray *list_in(GHashTable *table, gpointer key, gboolean is_text)
{
    GPtrArray *list = g_hash_table_lookup(table, key);
    if (list == NULL)
        g_hash_table_insert(table, is_text ? g_strdup(key) : key, list = g_ptr_array_new());
    return list;
}

/* 12 for 12, 12_3 and 12+1. */
static char *family_id(const char *id)
{
    return g_strndup(id, strcspn(id, "_+"));
}

static char *namesake_key(const Job *job)
{
    return g_strdup_printf("user %u name %u", job->user, job->name);
}

static Term *add_term(Dependencies *own, Gate *gate, Condition condition, const GPtrArray *parents)
{
    Term *term = g_new(Term, 1);
    *term = (Term){gate, condition, 0, own->terms->len};
    cow_array_write(&own->term_states, term->index, 1, &(TermState){parents->len, FALSE, ALREADY});
    g_ptr_array_add(own->terms, term);
    gate->initial.unmet = gate->any ? 1 : gate->initial.unmet + 1;
    gate->initial.possible++;
    for (guint i = 0; i < parents->len; i++) {
        g_ptr_array_add(list_in(own->watchers, g_ptr_array_index(parents, i), FALSE), term);
        g_ptr_array_add(gate->parents, g_ptr_array_index(parents, i));
    }
    return term;
}

static void add_singleton(Dependencies *own, const Job *job, Gate *gate)
{
    g_autofree char *key = namesake_key(job);
    GPtrArray *namesakes = list_in(own->by_id, key, TRUE);
    if (namesakes->len > 0)
        add_term(own, gate, AFTER_ANY, namesakes);
    else
        gate->is_open = gate->any;

    /* If this job is sure to outlast them, the next need only wait for it. */
    if (!gate->any && job->fate != FATE_CANCELLED)
        g_ptr_array_set_size(namesakes, 0);
}

/* That a job really ran shows that its parents ended as it wanted, whatever their states say. */
static Condition condition_for(const Job *job, const Gate *gate, Condition asked)
{
    if (asked <= AFTER_ANY || !job_ran(job) || gate->any)
        return asked;
    return asked == AFTER_OK ? AFTER_NO_LOSS : AFTER_ANY;
}

/* Reads one clause, such as afterok:12:13. With no `gate` it only tells whether all its jobs are known. */
static gboolean read_clause(Dependencies *own, const Job *job, const char *clause, Gate *gate)
{
    g_auto(GStrv) parts = g_strsplit(clause, ":", -1);
    int condition = parts[0] != NULL ? word_index(CONDITIONS, '|', parts[0]) : -1;
    if (condition == SINGLETON && gate != NULL)
        add_singleton(own, job, gate);
    if (condition == SINGLETON)
        return TRUE;
    gboolean is_known = condition >= 0 && parts[1] != NULL;
    for (char **part = parts + 1; condition >= 0 && *part != NULL; part++) {
        const char *task = condition == AFTER_SAME_TASK ? strchr(job->id, '_') : NULL;
        g_autofree char *id =
            g_strdup_printf("%.*s%s", (int)strcspn(*part, "+("), *part, task != NULL ? task : "");
        const GPtrArray *parents = g_hash_table_lookup(own->by_id, id);
        Condition asked = condition == AFTER_SAME_TASK ? AFTER_OK : (Condition)condition;
        if (asked == AFTER_OK && g_hash_table_contains(own->rejected, id)) {
            if (gate != NULL)
                gate->is_doomed = TRUE;
            continue;
        }
        is_known &= parents != NULL;
        if (gate == NULL || parents == NULL)
            continue;
        Term *term = add_term(own, gate, condition_for(job, gate, asked), parents);
        if (strchr(*part, '+') != NULL && condition == AFTER_START)
            term->delay_s =
                CLAMP(g_ascii_strtoll(strchr(*part, '+') + 1, NULL, 10), 0, G_MAXINT32) * MINUTE_S;
    }
    return is_known;
}

/* NULL if one of several alternatives is not in the replay, since that one may have held. */
static Gate *make_gate(Dependencies *own, const Job *job, const char *text)
{
    g_auto(GStrv) clauses = g_strsplit_set(text, ",?", -1);
    gboolean any = strchr(text, '?') != NULL;
    for (char **clause = clauses; any && *clause != NULL; clause++)
        if (!read_clause(own, job, *clause, NULL))
            return NULL;
    Gate *gate = g_new(Gate, 1);
    *gate = (Gate){
        .index = own->gates->len, .any = any, .waiting = g_ptr_array_new(), .parents = g_ptr_array_new()};
    g_ptr_array_add(own->gates, gate);
    for (char **clause = clauses; *clause != NULL; clause++)
        gate->is_partial |= !read_clause(own, job, *clause, gate);
    if (gate->is_doomed) {
        gate->initial.unmet = any ? 1 : gate->initial.unmet + 1;
        gate->initial.possible = any ? gate->initial.possible : 0;
    }
    gate->initial.unmet = gate->is_open ? 0 : gate->initial.unmet;
    cow_array_write(&own->gate_states, gate->index, 1, &gate->initial);
    return gate;
}

/* Returns whether the whole dependency is simulated. */
static gboolean attach_gate(Dependencies *own, QueueEntry *entry, const Job *job, const char *text)
{
    g_autofree char *family = family_id(job->id);
    g_autofree char *key = g_strconcat(strstr(text, "aftercorr") != NULL ? job->id : family, " ", text, NULL);
    Gate *gate = g_hash_table_lookup(own->shared, key);
    if (gate == NULL && (gate = make_gate(own, job, text)) == NULL) {
        own->unknown++;
        return FALSE;
    }
    g_hash_table_insert(own->shared, g_steal_pointer(&key), gate);
    g_hash_table_insert(own->gate_of, entry, gate);
    own->unknown += gate->is_partial;
    g_ptr_array_add(gate->waiting, entry);
    entry->awaits |= gate->initial.unmet > 0 ? AWAITS_DEPENDENCY : 0;
    return !gate->is_partial;
}

static void attach_throttle(Dependencies *own, QueueEntry *entry, const Job *job, gint32 slots)
{
    char *family = family_id(job->id);
    Throttle *throttle = g_hash_table_lookup(own->shared, family);
    if (throttle == NULL) {
        throttle = g_new(Throttle, 1);
        *throttle = (Throttle){slots, g_ptr_array_new()};
        g_ptr_array_add(own->throttles, throttle);
    }
    g_hash_table_insert(own->shared, family, throttle);
    g_hash_table_insert(own->throttle_of, entry, throttle);
    g_ptr_array_add(throttle->tasks, entry);
    entry->awaits |= AWAITS_ARRAY_SLOT;
}

static void attach(Dependencies *own, QueueEntry *entry)
{
    const GpusimTrace *trace = own->replay->trace;
    const Job *job = replay_job(own->replay, entry);
    const Request *request = trace_request(trace, job);
    Run *run = replay_run(own->replay, entry);
    gboolean gated =
        request->dependency != 0 && attach_gate(own, entry, job, trace_text(trace, request->dependency));
    gboolean throttled = request->array_throttle > 0 && strchr(job->id, '_') != NULL;
    if (throttled)
        attach_throttle(own, entry, job, request->array_throttle);

    /* A recorded eligible time stands if it may have another cause: a hold, or the delay after a requeue. */
    const GPtrArray *same_id = g_hash_table_lookup(own->by_id, job->id);
    gboolean is_rerun = same_id != NULL && g_ptr_array_index(same_id, 0) != entry;
    if ((gated || (throttled && request->dependency == 0)) && !(request->flags & REQUEST_HELD) && !is_rerun)
        run->eligible = run->submit;
    if (run->eligible == GPUSIM_NO_TIME)
        entry->awaits |= AWAITS_NOTHING_MORE;

    g_autofree char *namesakes = namesake_key(job);
    g_ptr_array_add(list_in(own->by_id, namesakes, TRUE), entry);
}

static gboolean any_depends(const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->requests->len; i++)
        if (request_depends(g_ptr_array_index(trace->requests, i)))
            return TRUE;
    return FALSE;
}

static GHashTable *list_rejected(const GpusimSchedule *schedule)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        const Job *job = trace_job(schedule->trace, i);
        if (schedule->runs[i].state == RUN_REJECTED && job->fate != FATE_REFUSED) {
            g_hash_table_add(ids, g_strdup(job->id));
            g_hash_table_add(ids, family_id(job->id));
        }
    }
    return ids;
}

Dependencies *dependencies_new(Replay *replay, ReleaseFunc release)
{
    if (!any_depends(replay->trace))
        return NULL;
    Dependencies *own = g_new(Dependencies, 1);
    *own = (Dependencies){
        .replay = replay,
        .release = release,
        .gates = g_ptr_array_new_with_free_func(gate_free),
        .terms = g_ptr_array_new_with_free_func(g_free),
        .throttles = g_ptr_array_new_with_free_func(throttle_free),
        .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        .rejected = list_rejected(replay->schedule),
        .watchers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .gate_of = g_hash_table_new(NULL, NULL),
        .throttle_of = g_hash_table_new(NULL, NULL),
        .shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .gate_states = {.item_size = sizeof(GateState)},
        .term_states = {.item_size = sizeof(TermState)},
        .slots = g_hash_table_new_full(NULL, NULL, NULL, slots_free),
    };
    QueueEntry *entries = replay->admission->entries;
    const QueueEntry *end = entries + replay->admission->entry_count;
    for (QueueEntry *entry = entries; entry < end; entry = next_job_entry(entry)) {
        const char *id = replay_job(replay, entry)->id;
        g_autofree char *family = family_id(id);
        g_ptr_array_add(list_in(own->by_id, (gpointer)id, TRUE), entry);
        if (strcmp(family, id) != 0)
            g_ptr_array_add(list_in(own->by_id, family, TRUE), entry);
    }
    for (QueueEntry *entry = entries; entry < end; entry = next_job_entry(entry))
        attach(own, entry);
    if (own->unknown > 0)
        warn(replay->schedule->warnings,
             "%" G_GINT64_FORMAT " of the jobs depend on jobs that are not in the replay, and become "
             "eligible when they really did.",
             own->unknown);
    return own;
}

Dependencies *dependencies_copy(const Dependencies *dependencies)
{
    Dependencies *copy = copy_items(dependencies, 1);
    if (copy == NULL)
        return NULL;
    copy->is_copy = TRUE;
    copy->gate_states = cow_array_copy(&copy->gate_states);
    copy->term_states = cow_array_copy(&copy->term_states);
    copy->slots = g_hash_table_new_full(NULL, NULL, NULL, slots_free);
    GHashTableIter in_use;
    g_hash_table_iter_init(&in_use, dependencies->slots);
    for (gpointer throttle, original; g_hash_table_iter_next(&in_use, &throttle, &original);) {
        Slots *slots = copy_of(original, sizeof(Slots));
        slots->waiting = list_copy(&slots->waiting);
        g_hash_table_insert(copy->slots, throttle, slots);
    }
    return copy;
}

static void free_shared(Dependencies *dependencies)
{
    GHashTable *tables[] = {dependencies->by_id,       dependencies->watchers, dependencies->gate_of,
                            dependencies->throttle_of, dependencies->shared,   dependencies->rejected};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_ptr_array_unref(dependencies->gates);
    g_ptr_array_unref(dependencies->terms);
    g_ptr_array_unref(dependencies->throttles);
}

void dependencies_free(Dependencies *dependencies)
{
    if (dependencies == NULL)
        return;
    if (!dependencies->is_copy)
        free_shared(dependencies);
    cow_array_clear(&dependencies->gate_states);
    cow_array_clear(&dependencies->term_states);
    g_hash_table_unref(dependencies->slots);
    g_free(dependencies);
}

gboolean dependencies_exist(const Replay *replay)
{
    return replay->jobs->dependencies != NULL;
}

/* What a table has for one of this replay's entries. */
static gpointer look_up(GHashTable *table, const Replay *replay, const QueueEntry *entry)
{
    return g_hash_table_lookup(table, &replay->admission->origin_entries[replay_index_of(replay, entry)]);
}

/* The index of an entry in a list. */
static guint32 index_at(const Replay *replay, const GPtrArray *entries, guint place)
{
    return (guint32)((const QueueEntry *)entries->pdata[place] - replay->admission->origin_entries);
}

static GateState state_of(const Replay *replay, const Gate *gate)
{
    GateState state;
    cow_array_read(&replay->jobs->dependencies->gate_states, gate->index, 1, &state);
    return state;
}

static void meet_term(Replay *replay, const Term *term)
{
    Dependencies *own = replay->jobs->dependencies;
    const Gate *gate = term->gate;
    GateState state = state_of(replay, gate);
    if (state.unmet-- == 0)
        return;
    cow_array_write(&own->gate_states, gate->index, 1, &state);
    for (guint i = 0; state.unmet == 0 && i < gate->waiting->len; i++)
        own->release(replay, replay_entry(replay, index_at(replay, gate->waiting, i)), AWAITS_DEPENDENCY);
}

static void fail_term(Replay *replay, const Term *term)
{
    GateState state = state_of(replay, term->gate);
    state.possible = term->gate->any ? state.possible - 1 : 0;
    cow_array_write(&replay->jobs->dependencies->gate_states, term->gate->index, 1, &state);
}

void dependencies_end_delay(Replay *replay, guint32 subject)
{
    meet_term(replay, g_ptr_array_index(replay->jobs->dependencies->terms, subject));
}

/* Whether the replay killed a job that the real cluster let run. */
static gboolean is_lost(const Run *run, const Job *job)
{
    return run->cut_off || run->state == RUN_NODE_FAIL ||
           (run->state == RUN_PREEMPTED && job->fate != FATE_PREEMPTED);
}

static void tell_watchers(Replay *replay, QueueEntry *entry, gboolean has_ended, gboolean succeeded)
{
    Dependencies *own = replay->jobs->dependencies;
    const GPtrArray *terms = look_up(own->watchers, replay, entry);
    const Run *run = replay_run(replay, entry);
    for (guint i = 0; terms != NULL && i < terms->len; i++) {
        const Term *term = g_ptr_array_index(terms, i);
        TermState state;
        cow_array_read(&own->term_states, term->index, 1, &state);
        if (state.failed || has_ended == (term->condition == AFTER_START))
            continue;
        state.last_start = MAX(state.last_start, run_started(run) ? run->start : replay->now);
        state.failed = term->condition == (succeeded ? AFTER_NOT_OK : AFTER_OK) ||
                       (term->condition == AFTER_NO_LOSS && is_lost(run, replay_job(replay, entry)));
        state.unmet -= !state.failed;
        cow_array_write(&own->term_states, term->index, 1, &state);
        if (state.failed) {
            fail_term(replay, term);
        } else if (state.unmet == 0 && term->condition == AFTER_START) {
            /* Even with no delay, the pass that starts a job is too early for those that wait for that. */
            heap_push(&replay->jobs->events, (Event){MAX(replay->now, state.last_start + term->delay_s),
                                                     EVENT_DELAY_OVER, term->index});
        } else if (state.unmet == 0) {
            meet_term(replay, term);
        }
    }
}

void dependencies_note_start(Replay *replay, QueueEntry *entry)
{
    if (replay->jobs->dependencies != NULL && replay_run(replay, entry)->earlier == 0)
        tell_watchers(replay, entry, FALSE, FALSE);
}

static Slots *slots_for(const Replay *replay, const QueueEntry *task)
{
    Dependencies *own = replay->jobs->dependencies;
    Throttle *throttle = look_up(own->throttle_of, replay, task);
    Slots *slots = g_hash_table_lookup(own->slots, throttle);
    if (slots == NULL)
        g_hash_table_insert(own->slots, throttle, slots = g_new0(Slots, 1));
    return slots;
}

/* Those of the array that this task is in. */
static void fill_slots(Replay *replay, const QueueEntry *entry)
{
    Dependencies *own = replay->jobs->dependencies;
    const Throttle *throttle = look_up(own->throttle_of, replay, entry);
    Slots *slots = g_hash_table_lookup(own->slots, throttle);
    while (slots->taken < throttle->slots && slots->waiting.length > 0) {
        QueueEntry *task = replay_entry(replay, GPOINTER_TO_UINT(g_queue_pop_head(&slots->waiting)));
        if (task->awaits != AWAITS_ARRAY_SLOT)
            continue;
        slots->taken++;
        task->holds_slot = TRUE;
        own->release(replay, task, AWAITS_ARRAY_SLOT);
    }
    if (slots->taken == 0)
        g_hash_table_remove(own->slots, throttle);
}

void dependencies_ask_for_slot(Replay *replay, QueueEntry *entry)
{
    g_queue_push_tail(&slots_for(replay, entry)->waiting, GUINT_TO_POINTER(replay_index_of(replay, entry)));
    fill_slots(replay, entry);
}

void dependencies_take_slot(Replay *replay, QueueEntry *entry)
{
    slots_for(replay, entry)->taken++;
    entry->holds_slot = TRUE;
}

void dependencies_note_end(Replay *replay, QueueEntry *entry, gboolean succeeded)
{
    if (replay->jobs->dependencies == NULL)
        return;
    if (entry->holds_slot) {
        slots_for(replay, entry)->taken--;
        fill_slots(replay, entry);
    }
    tell_watchers(replay, entry, TRUE, succeeded);
}

gboolean dependencies_list_awaited(const Replay *replay, const QueueEntry *entry, GArray *jobs)
{
    const Dependencies *own = replay->jobs->dependencies;
    const Gate *gate = entry->awaits & AWAITS_DEPENDENCY ? look_up(own->gate_of, replay, entry) : NULL;
    const GPtrArray *others =
        gate != NULL ? gate->parents : ((const Throttle *)look_up(own->throttle_of, replay, entry))->tasks;
    gboolean is_possible = gate == NULL || state_of(replay, gate).possible > 0;
    for (guint i = 0; i < others->len && jobs != NULL; i++) {
        const QueueEntry *other = archive_fetch(replay, index_at(replay, others, i));
        if (gate != NULL ? !is_possible || !(other->awaits & AWAITS_NOTHING_MORE)
                         : other->holds_slot && other->awaits == 0)
            g_array_append_vals(jobs, &(guint32){other->job}, 1);
    }
    return is_possible;
}
