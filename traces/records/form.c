#include "traces/records/form.h"

#include "base/words.h"

/* The words for a request's flags and scopes, in the order of their values. */
#define FLAG_WORDS                                                                                    \
    "exclusive|exclusive_user|oversubscribe|widest|one_thread|cpus_per_task|type_observed|from_tres|" \
    "plain_cpus|mps|requeue|no_requeue|interactive|held|contiguous|no_memory|enforce_binding|"        \
    "disable_binding|exclusive_topo"
#define GPU_SCOPES "spread|node|job|task"
#define MEMORY_SCOPES "unstated|job|node|cpu|gpu|whole_node"

typedef enum {
    PART_NUMBER,
    PART_NAME,
    PART_NODES,
    PART_CHOICE,
} PartKind;

/* Each is 32 bits wide. */
static const struct {
    const char *key;
    gsize offset;
    PartKind kind;
    const char *choices;
} parts[] = {
    {"max_nodes", offsetof(Request, nodes_max), PART_NUMBER, NULL},
    {"tasks", offsetof(Request, tasks), PART_NUMBER, NULL},
    {"task_cpus", offsetof(Request, task_cpus), PART_NUMBER, NULL},
    {"node_tasks", offsetof(Request, node_tasks), PART_NUMBER, NULL},
    {"gpu_cpus", offsetof(Request, gpu_cpus), PART_NUMBER, NULL},
    {"gpus_per", offsetof(Request, gpu_scope), PART_CHOICE, GPU_SCOPES},
    {"mem_per", offsetof(Request, mem_scope), PART_CHOICE, MEMORY_SCOPES},
    {"gpus2", offsetof(Request, gpus[1].count), PART_NUMBER, NULL},
    {"gpu_type2", offsetof(Request, gpus[1].type), PART_NAME, NULL},
    {"gpus3", offsetof(Request, gpus[2].count), PART_NUMBER, NULL},
    {"gpu_type3", offsetof(Request, gpus[2].type), PART_NAME, NULL},
    {"gpus4", offsetof(Request, gpus[3].count), PART_NUMBER, NULL},
    {"gpu_type4", offsetof(Request, gpus[3].type), PART_NAME, NULL},
    {"shards", offsetof(Request, shards.count), PART_NUMBER, NULL},
    {"shard_type", offsetof(Request, shards.type), PART_NAME, NULL},
    {"nodelist", offsetof(Request, required_nodes), PART_NODES, NULL},
    {"exclude", offsetof(Request, excluded_nodes), PART_NODES, NULL},
    {"throttle", offsetof(Request, array_throttle), PART_NUMBER, NULL},
    {"switches", offsetof(Request, switches), PART_NUMBER, NULL},
    {"switch_wait_s", offsetof(Request, switch_wait_s), PART_NUMBER, NULL},
    {"segment", offsetof(Request, segment), PART_NUMBER, NULL},
    {"segments", offsetof(Request, segment_rule), PART_CHOICE, "anywhere|spread|consolidated|both"},
    {"nice", offsetof(Request, nice), PART_NUMBER, NULL},
};

static gint32 part_of(const Request *request, gsize part)
{
    gint32 value = 0;
    memcpy(&value, (const char *)request + parts[part].offset, sizeof value);
    return value;
}

/* The form of a request that gives these totals and no more. */
static Request plainest_form(const Totals *asked)
{
    return (Request){.nodes_min = asked->nodes,
                     .nodes_max = asked->nodes,
                     .cpus = asked->cpus,
                     .mem_scope = asked->mem_mb > 0 ? MEMORY_PER_JOB : MEMORY_UNSTATED};
}

static void append_word_at(GString *out, const char *list, int index)
{
    for (; index > 0; index--)
        list = strchr(list, '|') + 1;
    g_string_append_len(out, list, (gssize)strcspn(list, "|"));
}

gboolean form_leaves_cpus_out(const Request *request)
{
    if (request->flags != 0 || request->cpus != MAX(1, request->nodes_min) ||
        memcmp(&request->held, &(Totals){0}, sizeof(Totals)) != 0)
        return FALSE;
    Totals asked = request_totals(request);
    Request plain = plainest_form(&asked);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        if (part_of(request, i) != part_of(&plain, i))
            return FALSE;
    return TRUE;
}

void form_append(GString *out, const GpusimTrace *trace, const Request *request)
{
    if (form_leaves_cpus_out(request))
        return;
    Totals asked = request_totals(request);
    Request plain = plainest_form(&asked);
    gsize start = out->len;
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        gint32 value = part_of(request, i);
        if (value == part_of(&plain, i))
            continue;
        g_string_append_printf(out, "%s%s=", out->len > start ? " " : "", parts[i].key);
        if (parts[i].kind == PART_NUMBER)
            g_string_append_printf(out, "%d", value);
        else if (parts[i].kind == PART_CHOICE)
            append_word_at(out, parts[i].choices, value);
        else if (parts[i].kind == PART_NODES)
            g_string_append_uri_escaped(out, trace_show(trace, ALIAS_NODE, (Name)value), "[],:", TRUE);
        else
            g_string_append_uri_escaped(out, trace_text(trace, (Name)value), "[],:", TRUE);
    }

    /* These are the flags that reading the totals alone would give. */
    RequestFlags implied = request->cpus > 0 && request->held.cpus == 0 ? REQUEST_PLAIN_CPUS : 0;
    if (out->len == start && request->flags == implied && request->nodes_min >= request->held.nodes &&
        (request->gpus[0].count > 0 || request->held.gpus[0].count == 0) &&
        (asked.mem_mb > 0 || request->held.mem_mb == 0))
        return;
    for (int bit = 0; request->flags >> bit != 0; bit++)
        if (request->flags >> bit & 1)
            append_word_at(g_string_append(out, out->len > start ? " " : ""), FLAG_WORDS, bit);
    if (out->len == start)
        g_string_append(out, "totals");
}

static gboolean read_word(GpusimTrace *trace, char *word, Request *request)
{
    char *value = strchr(word, '=');
    if (value == NULL) {
        int bit = word_index(FLAG_WORDS, '|', word);
        request->flags |= bit >= 0 ? 1 << bit : 0;
        return bit >= 0 || is_one_of(word, "totals|");
    }
    *value++ = '\0';
    gsize part = 0;
    while (part < G_N_ELEMENTS(parts) && !same_word(word, parts[part].key))
        part++;
    if (part == G_N_ELEMENTS(parts))
        return FALSE;

    gint64 number = -1;
    gboolean is_signed = parts[part].offset == offsetof(Request, nice);
    g_autofree char *name = g_uri_unescape_string(value, NULL);
    if (parts[part].kind == PART_CHOICE)
        number = word_index(parts[part].choices, '|', value);
    else if ((parts[part].kind == PART_NAME || parts[part].kind == PART_NODES) && name != NULL)
        number = names_intern(trace->names, name);
    else if (!g_ascii_string_to_signed(value, 10, -G_MAXINT32, is_signed ? G_MAXINT32 : MAX_COUNT, &number,
                                       NULL))
        return FALSE;
    memcpy((char *)request + parts[part].offset, &(gint32){(gint32)number}, sizeof(gint32));
    return number >= 0 || is_signed;
}

/* Divides the totals among the units that they were asked for by. FALSE if they do not agree with the form.
 */
static gboolean divide_totals(const Totals *asked, Request *request)
{
    gint64 others = count_gpus(request->gpus);
    gint64 gpus = count_gpus(asked->gpus);
    request->gpus[0] = (GpuCount){asked->gpus[0].type, 1};
    request->gpus[0].count = (gint32)MAX(0, gpus / request_totals(request).gpus[0].count - others);
    request->mem_mb = 1;
    gint64 units = request_totals(request).mem_mb;
    request->mem_mb = units > 0 ? divide_up(asked->mem_mb, units) : 0;

    for (int i = 1; i < MAX_GPU_TYPES; i++)
        if (request->gpus[i].count > 0 && request->gpus[i - 1].count == 0)
            return FALSE;
    return count_gpus(request_totals(request).gpus) == gpus &&
           (request->nodes_max >= request->nodes_min || request->nodes_max == 0) &&
           (request->nodes_min > 0 || request->nodes_max == 0) &&
           (request->tasks == 0
                ? request->node_tasks == 0
                : (gint64)request->tasks * request->task_cpus == request->cpus && request->cpus > 0);
}

gboolean form_read(GpusimTrace *trace, const Fields *fields, const Totals *asked, Request *request,
                   GError **error)
{
    Request exact = plainest_form(asked);
    exact.held = request->held;
    exact.partitions = request->partitions;
    exact.constraint = request->constraint;
    exact.dependency = request->dependency;
    exact.licenses = request->licenses;
    exact.reservation = request->reservation;
    exact.gpu_milli = request->gpu_milli;

    g_auto(GStrv) words = g_strsplit(fields->text[FIELD_FORM], " ", -1);
    for (char **word = words; *word != NULL; word++)
        if (!read_word(trace, *word, &exact))
            return fields_refuse(fields, FIELD_FORM, "words that gpusim convert writes", error);
    if (!divide_totals(asked, &exact))
        return fail(error, "%s: \"%.80s\" does not agree with the job's nodes, CPUs and GPUs; empty the cell",
                    fields->column[FIELD_FORM], fields->text[FIELD_FORM]);
    *request = exact;
    return TRUE;
}
