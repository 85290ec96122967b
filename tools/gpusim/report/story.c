#include "report/story.h"

#include "console/terminal.h"
#include "report/describe.h"
#include "report/json.h"

#include <math.h>
#include <string.h>

enum {
    PARTS_SUGGESTED = 3,
    RUNS_TOLD = 4,
    SPELLS_TOLD = 8,
    SPELLS_OF_LONG_STORY = 3,
    NAMES_SHOWN = 6, /* of jobs or of nodes */
};

/* Fills `runs` with the indices of the job's runs. */
static gboolean find_runs(const GpusimSchedule *schedule, const char *job_id, GArray *runs, GError **error)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    gsize length = strlen(job_id);
    guint part_count = 0;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(schedule, i, &run);
        if (strncmp(run.job_id, job_id, length) != 0)
            continue;
        if (run.job_id[length] == '\0')
            g_array_append_val(runs, i);
        else if (strchr("_+", run.job_id[length]) != NULL && part_count++ < PARTS_SUGGESTED)
            g_string_append_printf(parts, "%s%s", parts->len > 0 ? ", " : "", run.job_id);
    }
    if (runs->len > 0)
        return TRUE;
    if (part_count > 0)
        return usage_error(error, "job %s has several tasks or parts; name one, such as %s", job_id,
                           parts->str);
    return usage_error(
        error,
        "the replay has no job \"%s\"; spell its id as the trace does (an array task is 12_3), "
        "and check --from and --to",
        job_id);
}

gboolean story_init(Story *story, const Replay *replay, const GpusimSchedule *schedule, const char *job_id,
                    GError **error)
{
    *story = (Story){replay, schedule, g_array_new(FALSE, FALSE, sizeof(gsize)),
                     g_array_new(FALSE, FALSE, sizeof(GpusimWait))};
    for (GpusimWait wait = {.size = sizeof wait};
         gpusim_schedule_get_wait(schedule, story->waits->len, &wait);)
        g_array_append_val(story->waits, wait);
    return find_runs(schedule, job_id, story->runs, error);
}

void story_clear(Story *story)
{
    g_clear_pointer(&story->runs, g_array_unref);
    g_clear_pointer(&story->waits, g_array_unref);
}

static GpusimRun run_at(const Story *story, guint place)
{
    GpusimRun run = {.size = sizeof run};
    gpusim_schedule_get_run(story->schedule, g_array_index(story->runs, gsize, place), &run);
    return run;
}

const char *page_time(Page *page, const Story *story, gint64 time)
{
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(story->replay->inputs.trace, &info);
    g_autoptr(GDateTime) date = info.has_dates ? g_date_time_new_from_unix_utc(time) : NULL;
    g_autofree char *text = date != NULL ? g_date_time_format(date, "%Y-%m-%d %H:%M:%S UTC") : NULL;
    return text != NULL ? page_text(page, "%s", text) : page_text(page, "second %" G_GINT64_FORMAT, time);
}

/* "n1:0,1 (a100), 4 (1g.10gb)" for "n1:0,1,4". */
static void append_typed_devices(GString *out, const GpusimCluster *cluster, char *site)
{
    char *colon = strrchr(site, ':');
    if (colon == NULL)
        return;
    *colon = '\0';
    g_string_append_printf(out, "%s:", site);
    g_auto(GStrv) devices = g_strsplit(colon + 1, ",", -1);
    for (char **device = devices; *device != NULL; device++) {
        const char *type = gpusim_cluster_get_gpu_type(cluster, site, g_ascii_strtoll(*device, NULL, 10));
        gboolean ends_type =
            device[1] == NULL ||
            strcmp(type, gpusim_cluster_get_gpu_type(cluster, site, g_ascii_strtoll(device[1], NULL, 10))) !=
                0;
        g_string_append(out, *device);
        if (ends_type && *type != '\0')
            g_string_append_printf(out, " (%s)", type);
        if (device[1] != NULL)
            g_string_append(out, ends_type ? ", " : ",");
    }
}

const char *page_gpus(Page *page, const Story *story, const char *gpus)
{
    g_auto(GStrv) sites = g_strsplit(gpus, ";", -1);
    guint count = g_strv_length(sites);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, NAMES_SHOWN); i++)
        append_typed_devices(g_string_append(text, i > 0 ? "; " : ""), story->replay->inputs.cluster,
                             sites[i]);
    if (count > NAMES_SHOWN)
        g_string_append_printf(text, "; and on %s", page_counted(page, count - NAMES_SHOWN, "more node"));
    return page_text(page, "%s", text->str);
}

static const char *page_jobs(Page *page, const char *const *ids)
{
    guint count = g_strv_length((char **)ids);
    g_autoptr(GString) text = g_string_new(count == 1 ? "job" : "jobs");
    for (guint i = 0; i < MIN(count, NAMES_SHOWN); i++)
        g_string_append_printf(text, "%s %s", i > 0 ? "," : "", ids[i]);
    if (count > NAMES_SHOWN)
        g_string_append_printf(text, " and %s more", page_count(page, count - NAMES_SHOWN));
    return page_text(page, "%s", text->str);
}

void describe_names(Page *page, const GpusimRun *run)
{
    const char *const labels[][2] = {{"name", run->name},
                                     {"user", run->user},
                                     {"account", run->account},
                                     {"partition", run->partition},
                                     {"QOS", run->qos}};
    g_autoptr(GString) text = g_string_new(run->job_id);
    for (gsize i = 0; i < G_N_ELEMENTS(labels); i++)
        if (*labels[i][1] != '\0')
            g_string_append_printf(text, ", %s %s", labels[i][0], labels[i][1]);
    page_fact(page, "Job", "%s", text->str);
}

static void describe_size(Page *page, const GpusimRun *run)
{
    page_fact(page, "Size", "%s, %s, %s, %s", page_counted(page, (double)run->nodes, "node"),
              page_counted(page, (double)run->cpus, "CPU"), page_counted(page, (double)run->gpus, "GPU"),
              run->limit_s < GPUSIM_UNLIMITED
                  ? page_text(page, "time limit %s", page_duration(page, (double)run->limit_s))
                  : "no time limit");
}

static void describe_start(Page *page, const Story *story, guint place)
{
    GpusimRun run = run_at(story, place);
    page_fact(page, "Started", "%s, %s", page_time(page, story, run.start),
              run.start > run.eligible ? page_text(page, "after waiting %s",
                                                   page_duration(page, (double)(run.start - run.eligible)))
                                       : "without waiting");
    g_autoptr(GString) nodes = g_string_new(NULL);
    g_autoptr(GString) gpus = g_string_new(NULL);
    gpusim_schedule_append_node_list(story->schedule, g_array_index(story->runs, gsize, place), nodes);
    gpusim_schedule_append_gpu_index(story->schedule, g_array_index(story->runs, gsize, place), gpus);
    if (nodes->len > 0)
        page_fact(page, "", "on %s", gpus->len > 0 ? page_gpus(page, story, gpus->str) : nodes->str);
    if (strcmp(run.state, "completed") != 0)
        page_fact(page, "Ended", "%s, %s", page_time(page, story, run.end), run.state);
}

static void describe_run(Page *page, const Story *story, guint place)
{
    GpusimRun run = run_at(story, place);
    if (place > 0 && run.submit == run_at(story, place - 1).submit) /* the policy stopped it */
        run.submit = run.eligible;
    page_fact(page, place == 0 ? "Submitted" : "Requeued", "%s", page_time(page, story, run.submit));
    if (run.eligible > run.submit)
        page_fact(page, "Eligible", "%s; the %s before then do not count as waiting",
                  page_time(page, story, run.eligible),
                  page_duration(page, (double)(run.eligible - run.submit)));
    if (run.start != GPUSIM_NO_TIME)
        describe_start(page, story, place);
    else
        page_fact(page, "Outcome", "%s%s%s",
                  strcmp(run.state, "cancelled") == 0  ? "cancelled while it waited"
                  : strcmp(run.state, "rejected") == 0 ? "rejected"
                                                       : "never started",
                  *run.reason != '\0' ? ": " : "", run.reason);
    if (place + 1 == story->runs->len && run.recorded_start != GPUSIM_NO_TIME &&
        run.recorded_start != run.start)
        page_fact(page, "Recorded", "it really started at %s", page_time(page, story, run.recorded_start));
}

/* Of many runs, only the first and the last are told. */
static void describe_runs(Page *page, const Story *story)
{
    guint count = story->runs->len;
    double waited_s = 0;
    double ran_s = 0;
    for (guint place = 0; place < count; place++) {
        GpusimRun run = run_at(story, place);
        waited_s += run.start != GPUSIM_NO_TIME ? (double)MAX(0, run.start - run.eligible) : 0;
        ran_s += run.start != GPUSIM_NO_TIME ? (double)(run.end - run.start) : 0;
        if (count <= RUNS_TOLD || place == 0 || place + 1 == count)
            describe_run(page, story, place);
        else if (place == 1)
            page_fact(page, "...", "%s, which --format json lists",
                      page_counted(page, count - 2, "more run"));
    }
    if (count > 1)
        page_fact(page, "In all", "it waited %s and ran %s", page_duration(page, waited_s),
                  page_duration(page, ran_s));
}

static gboolean get_listed(const Story *story, GpusimListed *listed)
{
    GpusimRun first = run_at(story, 0);
    *listed = (GpusimListed){.size = sizeof *listed};
    return gpusim_schedule_get_listed(story->schedule, &first, listed);
}

/* How the replay contradicts a listing in which the job is pending, or NULL. The caller frees it. */
static char *tell_contradiction(const Story *story)
{
    GpusimListed listed;
    if (!get_listed(story, &listed) || *listed.cause == '\0')
        return NULL;
    return g_strdup_printf(
        "The listing shows this job as pending (%s), but the replay %s. What would account for that: %s.",
        *listed.reason != '\0' ? listed.reason : "with no reason",
        listed.starts_at_once ? "would start it at once" : "has no such reason, and may start it too soon",
        listed.cause);
}

static void tell_spell(Page *page, const Story *story, const GpusimWait *wait)
{
    const char *items[3] = {wait->detail};
    gsize count = 1;
    if (wait->blocked_by[0] != NULL)
        items[count++] = page_text(page, "Behind %s", page_jobs(page, wait->blocked_by));
    if (*wait->idle_gpus != '\0')
        items[count++] =
            page_text(page, "Idle GPUs that it could have used: %s", page_gpus(page, story, wait->idle_gpus));
    page_list(page,
              page_text(page, "%s for %s, from %s to %s", wait->reason,
                        page_duration(page, (double)(wait->to - wait->from)),
                        page_time(page, story, wait->from), page_time(page, story, wait->to)),
              items, count);
}

typedef struct {
    const char *reason;
    double spells, seconds, beside_idle_s;
} ReasonTotal;

static void tabulate_reasons(Page *page, const GArray *waits)
{
    static const char *const titles[] = {"reason", "spells", "time", "share", "beside idle GPUs"};
    g_autofree ReasonTotal *totals = g_new0(ReasonTotal, waits->len + 1);
    double all_s = 0;
    for (guint i = 0; i < waits->len; i++) {
        const GpusimWait *wait = &g_array_index(waits, GpusimWait, i);
        double seconds = (double)(wait->to - wait->from);
        ReasonTotal *total = totals;
        while (total->reason != NULL && strcmp(total->reason, wait->reason) != 0)
            total++;
        *total = (ReasonTotal){wait->reason, total->spells + 1, total->seconds + seconds,
                               total->beside_idle_s + (*wait->idle_gpus != '\0' ? seconds : 0)};
        all_s += seconds;
    }
    page_begin_table(page, G_N_ELEMENTS(titles));
    for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
        page_cell(page, titles[i]);
    for (const ReasonTotal *total = totals; total->reason != NULL; total++) {
        page_cell(page, total->reason);
        page_cell(page, page_count(page, total->spells));
        page_cell(page, page_duration(page, total->seconds));
        page_cell(page, page_share(page, total->seconds / MAX(1, all_s)));
        page_cell(page, page_duration(page, total->beside_idle_s > 0 ? total->beside_idle_s : NAN));
    }
    page_end_table(page);
}

static int longest_first(gconstpointer a, gconstpointer b)
{
    const GpusimWait *x = a;
    const GpusimWait *y = b;
    return (x->to - x->from < y->to - y->from) - (x->to - x->from > y->to - y->from);
}

void tell_waits(Page *page, const Story *story)
{
    g_autoptr(GArray) told = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(GpusimWait)),
                                                 story->waits->data, story->waits->len);
    if (told->len > SPELLS_TOLD) {
        tabulate_reasons(page, told);
        page_paragraph(page, page_text(page, "The longest of its %s follow; --format json lists them all.",
                                       page_counted(page, told->len, "spell")));
        g_array_sort(told, longest_first);
        g_array_set_size(told, SPELLS_OF_LONG_STORY);
    }
    for (guint i = 0; i < told->len; i++)
        tell_spell(page, story, &g_array_index(told, GpusimWait, i));
}

static void print_page(const Story *story, gboolean markdown)
{
    g_autoptr(Page) page = page_new(markdown);
    GpusimRun first = run_at(story, 0);
    describe_names(page, &first);
    describe_size(page, &first);
    page_fact(page, "Policy", "%s", gpusim_policy_get_spec(story->replay->policy));
    describe_runs(page, story);
    g_autofree char *contradiction = tell_contradiction(story);
    if (contradiction != NULL)
        page_paragraph(page, page_text(page, "%s", contradiction));
    tell_waits(page, story);
    page_print(page);
}

json_t *time_json(gint64 time)
{
    return time != GPUSIM_NO_TIME ? json_integer(time) : json_null();
}

static json_t *wait_json(const GpusimWait *wait, json_t *blocked_by)
{
    return json_pack("{sI sI ss ss so ss}", "from", (json_int_t)wait->from, "to", (json_int_t)wait->to,
                     "reason", wait->reason, "detail", wait->detail, "blocked_by", blocked_by, "idle_gpus",
                     wait->idle_gpus);
}

json_t *waits_json(const Story *story)
{
    json_t *waits = json_array();
    for (guint i = 0; i < story->waits->len; i++) {
        const GpusimWait *wait = &g_array_index(story->waits, GpusimWait, i);
        json_array_append_new(waits, wait_json(wait, strings_json(wait->blocked_by, G_MAXSIZE)));
    }
    return waits;
}

static json_t *listed_json(const Story *story)
{
    GpusimListed listed;
    g_autofree char *contradiction = tell_contradiction(story);
    return get_listed(story, &listed)
               ? json_pack("{ss sb so}", "reason", listed.reason, "starts_at_once", listed.starts_at_once,
                           "contradiction", contradiction != NULL ? json_string(contradiction) : json_null())
               : json_null();
}

static void print_document(const Story *story)
{
    json_t *runs = json_array();
    for (guint place = 0; place < story->runs->len; place++) {
        GpusimRun run = run_at(story, place);
        json_array_append_new(runs,
                              json_pack("{ss ss so so so so so}", "state", run.state, "reason", run.reason,
                                        "submit", time_json(run.submit), "eligible", time_json(run.eligible),
                                        "start", time_json(run.start), "end", time_json(run.end),
                                        "recorded_start", time_json(run.recorded_start)));
    }
    json_t *waits = waits_json(story);
    const GPtrArray *warnings = story->replay->warnings;
    json_auto_t *document =
        json_pack("{si ss ss so so so}", "schema", SCHEMA, "job_id", run_at(story, 0).job_id, "policy",
                  gpusim_policy_get_spec(story->replay->policy), "runs", runs, "waits", waits, "warnings",
                  strings_json((const char *const *)warnings->pdata, warnings->len));
    json_object_set_new(document, "listed", listed_json(story));
    print_json(document);
}

static void print_rows(const Story *story)
{
    json_auto_t *rows = json_array();
    for (guint i = 0; i < story->waits->len; i++) {
        const GpusimWait *wait = &g_array_index(story->waits, GpusimWait, i);
        g_autofree char *ids = g_strjoinv(" ", (char **)wait->blocked_by);
        json_array_append_new(rows, wait_json(wait, json_string(ids)));
    }
    if (story->waits->len == 0)
        puts("from,to,reason,detail,blocked_by,idle_gpus");
    print_json_as_csv(rows);
    g_autofree char *contradiction = tell_contradiction(story);
    if (contradiction != NULL)
        say_warning(contradiction);
}

void print_story(const Story *story, Format format)
{
    if (format == FORMAT_JSON)
        print_document(story);
    else if (format == FORMAT_CSV)
        print_rows(story);
    else
        print_page(story, format == FORMAT_MARKDOWN);
}
