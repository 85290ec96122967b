/* Limits that the configuration lacks: somebody never passes an amount, which the replay does pass, and
 * their jobs wait beside idle resources just when one more would pass it. */
#include "analysis/causes/inquiry.h"

#include "base/words.h"

/* Of the jobs under a limit that waited beside idle resources, at least this share must have met it. */
#define LEAST_SHARE_AT_LIMIT 0.5

typedef enum {
    GPUS,
    JOBS,
    CPUS,
    RESOURCE_COUNT
} Resource;

static const char *const nouns[RESOURCE_COUNT] = {"GPU", "running job", "CPU"};

#define SHOW_QOS "sacctmgr -P show qos > qos.txt"
#define SHOW_BOTH "sacctmgr -P show assoc > assoc.txt; " SHOW_QOS

/* A limit is set on its owner, and counts what the owner holds in all or what each user holds. Where two
 * explain as much, the earlier row wins. */
typedef struct {
    const char *entity;
    gsize owner; /* the offset of a Name in Job */
    gboolean per_user;
    guint fewest_witnesses; /* many users together meet their peak by chance more easily than one does */
    const char *subject;
    const char *settings[RESOURCE_COUNT];
    const char *command;
} Scope;

static const Scope scopes[] = {
    {"User",
     offsetof(Job, user),
     FALSE,
     2,
     "User",
     {"GrpTRES=gres/gpu", "MaxJobs", "GrpTRES=cpu"},
     SHOW_BOTH},
    {"QOS",
     offsetof(Job, qos),
     TRUE,
     2,
     "A user of QOS",
     {"MaxTRESPerUser=gres/gpu", "MaxJobsPerUser", "MaxTRESPerUser=cpu"},
     SHOW_QOS},
    {"Account",
     offsetof(Job, account),
     FALSE,
     10,
     "Account",
     {"GrpTRES=gres/gpu", "GrpJobs", "GrpTRES=cpu"},
     SHOW_BOTH},
    {"QOS", offsetof(Job, qos), FALSE, 10, "QOS", {"GrpTRES=gres/gpu", "GrpJobs", "GrpTRES=cpu"}, SHOW_QOS},
};

typedef struct {
    gint64 of[RESOURCE_COUNT];
} Amounts;

/* A job, as one scope sees it. Owners and holders are numbered from 0. */
typedef struct {
    guint32 owner, holder;
    gint32 gpus, cpus;
} Member;

/* The peak that one owner really reached, taken as a limit. */
typedef struct {
    const Scope *scope;
    Name owner;
    Resource resource;
    gint64 peak;
    GArray *witnesses; /* the indices of those that it would have held back */
} Suspect;

static gint64 amount_of(const Member *member, Resource resource)
{
    return resource == GPUS ? member->gpus : resource == CPUS ? member->cpus : 1;
}

static guint32 number_of(GHashTable *numbers, gint64 key)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(numbers, &key, NULL, &number)) {
        gint64 *kept = g_new(gint64, 1);
        *kept = key;
        number = GUINT_TO_POINTER(g_hash_table_size(numbers));
        g_hash_table_insert(numbers, kept, number);
    }
    return GPOINTER_TO_UINT(number);
}

typedef struct {
    Member *members; /* by job */
    guint holders, owners;
} Census;

static Census take_census(const GpusimTrace *trace, const Scope *scope)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) holders = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Member *members = g_new0(Member, trace->jobs->len);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        Totals held = request_held(trace_request(trace, job));
        guint32 owner = number_of(owners, G_STRUCT_MEMBER(Name, job, scope->owner));
        guint32 holder = scope->per_user ? number_of(holders, (gint64)owner << 32 | job->user) : owner;
        members[i] = (Member){owner, holder, (gint32)count_gpus(held.gpus), held.cpus};
    }
    return (Census){members, g_hash_table_size(scope->per_user ? holders : owners),
                    g_hash_table_size(owners)};
}

/* Returns each owner's peak. Notes in `wanted` what each witness's holder would have held with it. */
static Amounts *find_peaks(const Census *census, const GArray *events, const GArray *witnesses,
                           Amounts *wanted)
{
    Amounts *peaks = g_new0(Amounts, census->owners);
    g_autofree Amounts *held = g_new0(Amounts, census->holders);
    guint next = 0;
    for (guint i = 0; i < events->len; i++) {
        Event event = g_array_index(events, Event, i);
        for (; wanted != NULL && next < witnesses->len &&
               g_array_index(witnesses, Witness, next).time < event.time;
             next++) {
            const Member *waiting = &census->members[g_array_index(witnesses, Witness, next).job];
            for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
                wanted[next].of[resource] = held[waiting->holder].of[resource] + amount_of(waiting, resource);
        }
        const Member *member = &census->members[event.subject];
        for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
            gint64 *now = &held[member->holder].of[resource];
            *now += event.kind == JOB_STARTS ? amount_of(member, resource) : -amount_of(member, resource);
            peaks[member->owner].of[resource] = MAX(peaks[member->owner].of[resource], *now);
        }
    }
    return peaks;
}

static void add_suspects(const Inquiry *inquiry, const Scope *scope, const GArray *replayed, GArray *suspects)
{
    const GpusimTrace *trace = inquiry->schedule->trace;
    const GArray *witnesses = inquiry->witnesses;
    Census census = take_census(trace, scope);
    g_autofree Amounts *wanted = g_new0(Amounts, witnesses->len);
    g_autofree Amounts *real = find_peaks(&census, inquiry->record->events, witnesses, wanted);
    g_autofree Amounts *simulated = find_peaks(&census, replayed, witnesses, NULL);

    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        g_autofree Suspect *own = g_new0(Suspect, census.owners);
        g_autofree guint *beside_room = g_new0(guint, census.owners);
        for (guint i = 0; i < witnesses->len; i++) {
            const Witness *witness = &g_array_index(witnesses, Witness, i);
            guint32 owner = census.members[witness->job].owner;
            Name name = G_STRUCT_MEMBER(Name, trace_job(trace, witness->job), scope->owner);
            gint64 peak = real[owner].of[resource];
            if (name == 0 || !witness->had_room || simulated[owner].of[resource] <= peak)
                continue;
            beside_room[owner] += amount_of(&census.members[witness->job], resource) > 0;
            if (wanted[i].of[resource] <= peak)
                continue;
            if (own[owner].witnesses == NULL)
                own[owner] = (Suspect){scope, name, resource, peak, g_array_new(FALSE, FALSE, sizeof(guint))};
            g_array_append_val(own[owner].witnesses, i);
        }
        for (guint owner = 0; owner < census.owners; owner++)
            if (own[owner].witnesses != NULL &&
                own[owner].witnesses->len >= LEAST_SHARE_AT_LIMIT * beside_room[owner])
                g_array_append_val(suspects, own[owner]);
            else if (own[owner].witnesses != NULL)
                g_array_unref(own[owner].witnesses);
    }
    g_free(census.members);
}

static Witness *witness_of(const Inquiry *inquiry, const Suspect *suspect, guint index)
{
    return &g_array_index(inquiry->witnesses, Witness, g_array_index(suspect->witnesses, guint, index));
}

/* The waiting that it explains and no other cause does; 0 if too few jobs show it. */
static double weigh(const Inquiry *inquiry, const Suspect *suspect)
{
    double late_s = 0;
    guint count = 0;
    for (guint i = 0; i < suspect->witnesses->len; i++)
        if (!witness_of(inquiry, suspect, i)->explained) {
            late_s += witness_of(inquiry, suspect, i)->late_s;
            count++;
        }
    return count >= suspect->scope->fewest_witnesses ? late_s : 0;
}

/* Slurm ignores a limit unless limits are enforced and what it counts is tracked. */
static char *change_for(const Accounting *accounting, const Suspect *suspect, const char *name)
{
    GString *line = g_string_new(accounting->enforces_limits ? "" : "AccountingStorageEnforce=limits; ");
    if (suspect->resource == GPUS && accounting->tracked_tres != NULL &&
        word_index(accounting->tracked_tres, ',', "gres/gpu") < 0)
        g_string_append(line, "AccountingStorageTRES=gres/gpu; ");
    g_string_append_printf(line, "%s=%s %s=%" G_GINT64_FORMAT, suspect->scope->entity, name,
                           suspect->scope->settings[suspect->resource], suspect->peak);
    return g_string_free(line, FALSE);
}

static void accuse(Inquiry *inquiry, const Suspect *suspect)
{
    const GpusimTrace *trace = inquiry->schedule->trace;
    const Scope *scope = suspect->scope;
    const char *name = trace_text(trace, suspect->owner);
    for (guint i = 0; i < suspect->witnesses->len; i++)
        witness_of(inquiry, suspect, i)->explained = TRUE;
    inquiry_add_cause(inquiry, "limit",
                      g_strdup_printf("%s %s never has more than %" G_GINT64_FORMAT
                                      " %s%s, and %u or more jobs (such as %s) "
                                      "waited at that mark%s. That suggests a limit.",
                                      scope->subject, name, suspect->peak, nouns[suspect->resource],
                                      plural(suspect->peak), suspect->witnesses->len,
                                      trace_job(trace, witness_of(inquiry, suspect, 0)->job)->id,
                                      inquiry->record->is_whole ? " beside idle resources" : ""),
                      change_for(&inquiry->schedule->cluster->accounting, suspect, name), scope->command);
}

static void suspect_clear(gpointer suspect)
{
    g_array_unref(((Suspect *)suspect)->witnesses);
}

void find_limits(Inquiry *inquiry)
{
    const GpusimSchedule *schedule = inquiry->schedule;
    g_autoptr(GArray) replayed =
        g_array_sized_new(FALSE, FALSE, sizeof(Event), 2 * schedule->trace->jobs->len);
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++)
        if (trace_job(schedule->trace, i)->start != GPUSIM_NO_TIME)
            events_add_span(replayed, i, schedule->runs[i].start, schedule->runs[i].end);
    events_sort(replayed);

    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    g_array_set_clear_func(suspects, suspect_clear);
    for (gsize i = 0; i < G_N_ELEMENTS(scopes); i++)
        add_suspects(inquiry, &scopes[i], replayed, suspects);

    for (int found = 0; found < MOST_CAUSES_OF_A_KIND; found++) {
        const Suspect *best = NULL;
        double most_s = inquiry->least_late_s;
        for (guint i = 0; i < suspects->len; i++) {
            double late_s = weigh(inquiry, &g_array_index(suspects, Suspect, i));
            best = late_s > most_s ? &g_array_index(suspects, Suspect, i) : best;
            most_s = MAX(most_s, late_s);
        }
        if (best != NULL)
            accuse(inquiry, best);
    }
}
