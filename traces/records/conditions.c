#include "traces/records/conditions.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/relative-time.h"
#include "base/tres.h"
#include "base/words.h"

enum {
    DEFAULT_NICE = 100
};

/* The column's text, or else the option's, or "". */
static const char *stated(const Fields *fields, Field field, const SubmitLine *line, SubmitOption option)
{
    if (!is_absent(fields->text[field]))
        return fields->text[field];
    return line->value[option] != NULL ? line->value[option] : "";
}

static Name intern_in_lower_case(GpusimTrace *trace, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return names_intern(trace->names, lower);
}

/* Takes the shards or mps of a list whose counts are for `nodes` nodes, unless they are known. */
static void read_shards(GpusimTrace *trace, GArray *(*parse)(char *), const char *text, gint32 nodes,
                        Request *request)
{
    if (text == NULL || request->shards.count > 0 ||
        (strstr(text, "shard") == NULL && strstr(text, "mps") == NULL))
        return;
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GArray) resources = parse(copy);
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (!is_one_of(resource->name, "shard|mps") || resource->count == 0 || request->shards.type != 0)
            continue;
        request->shards = (GpuCount){intern_in_lower_case(trace, resource->type),
                                     (gint32)divide_up(resource->count, MAX(1, nodes))};
        request->flags |= same_word(resource->name, "mps") ? REQUEST_MPS : 0;
    }
}

/* Appends the items of a list that begin with `prefix`, without it and with a count each. */
static void append_licenses(GString *out, const char *list, const char *prefix)
{
    if (out->len > 0 || *list == '\0' || strstr(list, prefix) == NULL)
        return;
    g_auto(GStrv) items = g_strsplit_set(list, ",;", -1);
    for (char **item = items; *item != NULL; item++) {
        if (!g_str_has_prefix(g_strstrip(*item), prefix))
            continue;
        g_auto(GStrv) parts = g_strsplit_set(*item + strlen(prefix), ":=*", 2);
        gint64 count = 1;
        if (parts[0] != NULL && (parts[1] == NULL || parse_count(parts[1], &count)) && count > 0)
            g_string_append_printf(out, "%s%s:%" G_GINT64_FORMAT, out->len > 0 ? "," : "", parts[0], count);
    }
}

static Name read_licenses(GpusimTrace *trace, const Fields *fields, const SubmitLine *line)
{
    g_autoptr(GString) licenses = g_string_new(NULL);
    append_licenses(licenses, stated(fields, FIELD_LICENSES, line, SUBMIT_LICENSES), "");
    append_licenses(licenses, fields->text[FIELD_REQ_TRES], "license/");
    append_licenses(licenses, fields->text[FIELD_ALLOC_TRES], "license/");
    return intern_in_lower_case(trace, licenses->str);
}

/* squeue and scontrol add remarks, as in afterok:12_*(unfulfilled). */
static Name read_dependency(GpusimTrace *trace, const char *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    while (*text != '\0')
        if (*text == '(')
            text += strcspn(text, ",?");
        else if (g_str_has_prefix(text, "_*"))
            text += 2;
        else
            g_string_append_c(plain, *text++);
    return names_intern(trace->names, plain->str);
}

gint32 read_throttle(const char *array)
{
    const char *mark = array != NULL ? strchr(array, '%') : NULL;
    gint64 throttle = 0;
    if (mark != NULL)
        scan_digits(&(const char *){mark + 1}, &throttle);
    return (gint32)MIN(throttle, MAX_COUNT);
}

/* The command line of srun, salloc or sbatch --wrap is the whole request. A script may ask for more. */
static gboolean asks_for_no_memory(const SubmitLine *line, gboolean is_interactive)
{
    gboolean wraps = FALSE;
    for (char **word = line->words; *word != NULL; word++) {
        if (g_str_has_prefix(*word, "--mem"))
            return FALSE;
        wraps |= g_str_has_prefix(*word, "--wrap");
    }
    return is_interactive || wraps;
}

static RequestFlags read_flags(const SubmitLine *line)
{
    static const struct {
        SubmitOption option;
        RequestFlags flag;
    } flags[] = {
        {SUBMIT_REQUEUE, REQUEST_REQUEUE},
        {SUBMIT_NO_REQUEUE, REQUEST_NO_REQUEUE},
        {SUBMIT_HOLD, REQUEST_HELD},
        {SUBMIT_BEGIN, REQUEST_HELD},
        {SUBMIT_CONTIGUOUS, REQUEST_CONTIGUOUS},
    };
    const char *command = line->words[0] != NULL ? line->words[0] : "";
    RequestFlags set =
        g_str_has_suffix(command, "srun") || g_str_has_suffix(command, "salloc") ? REQUEST_INTERACTIVE : 0;
    set |= asks_for_no_memory(line, set != 0) ? REQUEST_NO_MEMORY : 0;
    for (gsize i = 0; i < G_N_ELEMENTS(flags); i++)
        set |= line->value[flags[i].option] != NULL ? flags[i].flag : 0;
    const char *binding = line->value[SUBMIT_GRES_FLAGS] != NULL ? line->value[SUBMIT_GRES_FLAGS] : "";
    set |= word_index(binding, ',', "enforce-binding") >= 0 ? REQUEST_ENFORCE_BINDING : 0;
    set |= word_index(binding, ',', "disable-binding") >= 0 ? REQUEST_DISABLE_BINDING : 0;
    return set;
}

/* --switches=2@1:00:00. With no time the job waits as long as the cluster lets it. */
static void read_topology(const SubmitLine *line, Request *request)
{
    const char *at = line->value[SUBMIT_SWITCHES];
    gint64 switches = 0;
    gint64 wait_s = 0;
    if (at != NULL && scan_digits(&at, &switches) > 0 && switches > 0) {
        request->switches = (gint32)MIN(switches, MAX_COUNT);
        request->switch_wait_s = *at == '@' && parse_duration(at + 1, MINUTE_S, &wait_s)
                                     ? (gint32)MIN(wait_s, MAX_COUNT)
                                     : MAX_COUNT;
    }
    request->segment = submit_line_count(line, SUBMIT_SEGMENT);
    if (request->segment > 0)
        request->segment_rule =
            (line->value[SUBMIT_SPREAD_SEGMENTS] != NULL ? SEGMENTS_SPREAD : 0) |
            (line->value[SUBMIT_CONSOLIDATE_SEGMENTS] != NULL ? SEGMENTS_CONSOLIDATED : 0);
}

void read_conditions(GpusimTrace *trace, const Fields *fields, const SubmitLine *line, Request *request)
{
    read_shards(trace, gres_parse, line->value[SUBMIT_GRES], 1, request);
    read_shards(trace, tres_parse, fields->text[FIELD_ALLOC_TRES], request->held.nodes, request);
    read_shards(trace, tres_parse, fields->text[FIELD_REQ_TRES], request->nodes_min, request);
    read_shards(trace, gres_parse, fields->text[FIELD_ALLOC_GRES], request->held.nodes, request);
    read_shards(trace, gres_parse, fields->text[FIELD_REQ_GRES], request->nodes_min, request);

    const char *nice = line->value[SUBMIT_NICE];
    gint64 niceness = nice == NULL ? 0 : *nice == '\0' ? DEFAULT_NICE : g_ascii_strtoll(nice, NULL, 10);
    request->nice = (gint32)CLAMP(niceness, -G_MAXINT32, G_MAXINT32);
    request->array_throttle = read_throttle(line->value[SUBMIT_ARRAY]);
    request->dependency = read_dependency(trace, stated(fields, FIELD_DEPENDENCY, line, SUBMIT_DEPENDENCY));
    request->licenses = read_licenses(trace, fields, line);
    request->reservation =
        names_intern(trace->names, stated(fields, FIELD_RESERVATION, line, SUBMIT_RESERVATION));
    if (!is_absent(fields->text[FIELD_CLASS]))
        request->job_class = names_intern(trace->names, fields->text[FIELD_CLASS]);
    request->flags |= read_flags(line);
    read_topology(line, request);
}

gint64 read_begin(Calendar *calendar, const char *submit_line, gint64 submit)
{
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, submit_line, 0);
    const char *at = line.value[SUBMIT_BEGIN];
    gint64 time = 0;
    if (at == NULL)
        return submit;
    if (parse_time_from_now(at, &time))
        return submit + time;
    Calendar own = *calendar;
    gboolean is_read = parse_time_of_day(at, calendar->zone, submit, &time) ||
                       (strchr(at, '-') != NULL && parse_timestamp(&own, at, &time) == TIMESTAMP_OK);
    return is_read ? MAX(time, submit) : submit;
}

void spread_array_throttles(GpusimTrace *trace)
{
    g_autoptr(GHashTable) throttles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        gint32 throttle = MAX(read_throttle(job->id),
                              job->fate == FATE_PENDING ? trace_request(trace, job)->array_throttle : 0);
        if (throttle > 0)
            g_hash_table_insert(throttles, g_strndup(job->id, strcspn(job->id, "_")),
                                GINT_TO_POINTER(throttle));
    }
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &g_array_index(trace->jobs, Job, i);
        if (strchr(job->id, '_') == NULL)
            continue;
        g_autofree char *array = g_strndup(job->id, strcspn(job->id, "_"));
        Request request = *trace_request(trace, job);
        request.array_throttle = GPOINTER_TO_INT(g_hash_table_lookup(throttles, array));
        if (request.array_throttle > 0)
            job->request = trace_intern_request(trace, &request);
    }
}
