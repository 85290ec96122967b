#include "traces/records/totals.h"

#include "base/quantity.h"
#include "base/tres.h"
#include "base/words.h"

#include <math.h>

/* Slurm's bit for memory per CPU, which some old dumps show as part of a size per node. */
#define PER_CPU_MARK (G_GINT64_CONSTANT(1) << 31)

/* Types are kept in lower case, as sacct prints them. With too many types, the GPUs count as untyped. */
static void add_gpus(GpusimTrace *trace, GpuCount gpus[MAX_GPU_TYPES], const char *type_text, gint64 count)
{
    g_autofree char *lower = g_ascii_strdown(type_text, -1);
    Name type = names_intern(trace->names, lower);
    int slot = 0;
    while (slot < MAX_GPU_TYPES && gpus[slot].count > 0 && gpus[slot].type != type)
        slot++;
    if (count <= 0)
        return;
    if (slot == MAX_GPU_TYPES) {
        count += count_gpus(gpus);
        memset(gpus, 0, MAX_GPU_TYPES * sizeof *gpus);
        slot = 0;
        type = 0;
    }
    gpus[slot] = (GpuCount){type, (gint32)MIN(gpus[slot].count + count, MAX_COUNT / MAX_GPU_TYPES)};
}

static void warn_of_other_gres(GpusimTrace *trace, const Resource *resource)
{
    if (resource->generic && resource->count > 0 &&
        !is_one_of(resource->name, "gpumem|gpuutil|none|shard|mps|cpu") &&
        !g_str_has_prefix(resource->name, "license/"))
        warn_as(trace->warnings, GPUSIM_KIND_NOT_MODELLED,
                "Some jobs ask for the GRES %.40s, which is not modelled; they run without it.",
                resource->name);
}

gboolean read_gres_gpus(GpusimTrace *trace, const char *text, GpuCount gpus[MAX_GPU_TYPES])
{
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GArray) resources = gres_parse(copy);
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (is_one_of(resource->name, "gpu|7696487")) /* old sacct may print the number of the GPU plug-in */
            add_gpus(trace, gpus, resource->type, resource->count);
        else
            warn_of_other_gres(trace, resource);
    }
    return resources != NULL;
}

/* gres/gpu is the total, and gres/gpu:TYPE says how many of those are of a type. */
static gboolean read_tres(GpusimTrace *trace, const Fields *fields, Field field, Totals *totals,
                          GError **error)
{
    if (is_absent(fields->text[field]))
        return TRUE;
    g_autofree char *copy = g_strdup(fields->text[field]);
    g_autoptr(GArray) resources = tres_parse(copy);
    if (resources == NULL)
        return fields_refuse(fields, field, "a form such as cpu=4,mem=16G,gres/gpu=1, not cut short", error);

    gint64 all_gpus = 0;
    for (guint i = 0; i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        if (same_word(resource->name, "cpu"))
            totals->cpus = (gint32)resource->count;
        else if (same_word(resource->name, "node"))
            totals->nodes = (gint32)resource->count;
        else if (same_word(resource->name, "mem"))
            totals->mem_mb = resource->count;
        else if (same_word(resource->name, "gpu") && *resource->type == '\0')
            all_gpus = resource->count;
        else if (same_word(resource->name, "gpu"))
            add_gpus(trace, totals->gpus, resource->type, resource->count);
        else
            warn_of_other_gres(trace, resource);
    }
    add_gpus(trace, totals->gpus, "", all_gpus - count_gpus(totals->gpus));
    return TRUE;
}

/* Fills in a count that the TRES did not give. Of a range, the least. */
static gboolean read_count(const Fields *fields, Field field, gint32 *count, GError **error)
{
    const char *text = fields->text[field];
    gint64 value = 0;
    if (*count > 0 || is_absent(text))
        return TRUE;
    g_autofree char *least =
        g_strndup(text, field != FIELD_GPUS && is_digit(*text) ? strcspn(text, "-") : strlen(text));
    if (!parse_count(least, &value))
        return fields_refuse(fields, field, "a whole number up to 100000000", error);
    *count = (gint32)value;
    return TRUE;
}

/* AllocGRES and ReqGRES are totals, unless the latter says otherwise. */
static gboolean read_gres(GpusimTrace *trace, const Fields *fields, Field field, Totals *totals,
                          GError **error)
{
    const char *text = fields->text[field];
    if (totals->gpus[0].count > 0 || is_absent(text))
        return TRUE;
    gint32 times = starts_with_word(text, "PER_NODE:") ? MAX(1, totals->nodes) : 1;
    if (starts_with_word(text, "PER_") && strchr(text, ':') != NULL)
        text = strchr(text, ':') + 1;
    if (!read_gres_gpus(trace, text, totals->gpus))
        return fields_refuse(fields, field, "a form such as gpu:a100:2", error);
    for (int i = 0; i < MAX_GPU_TYPES; i++)
        totals->gpus[i].count = (gint32)MIN((gint64)totals->gpus[i].count * times, MAX_COUNT / MAX_GPU_TYPES);
    return TRUE;
}

/* The thousandths of a GPU that the text stands for, if it is a number between 0 and 1; or else 0. */
static gint32 thousandths_in(const char *text)
{
    double share = 0;
    return parse_number(text, &share) && share > 0 && share < 1 ? (gint32)CLAMP(round(1000 * share), 1, 999)
                                                                : 0;
}

static gboolean read_plain_gpus(GpusimTrace *trace, const Fields *fields, RecordedTotals *totals,
                                GError **error)
{
    const char *type = is_absent(fields->text[FIELD_GPU_TYPE]) ? "" : fields->text[FIELD_GPU_TYPE];
    const char *fraction = fields->text[FIELD_GPU_FRACTION];
    double share = 0;
    if (!is_absent(fraction) && (!parse_number(fraction, &share) || share < 0 || share > 1))
        return fields_refuse(fields, FIELD_GPU_FRACTION, "a share of one GPU, from 0 to 1", error);
    totals->gpu_milli = MAX(thousandths_in(fraction), thousandths_in(fields->text[FIELD_GPUS]));
    if (totals->asked.gpus[0].count > 0)
        return TRUE;

    gint32 count = thousandths_in(fields->text[FIELD_GPUS]) > 0 ||
                   (fields->column[FIELD_GPUS] == NULL && (*type != '\0' || share > 0));
    if (!read_count(fields, FIELD_GPUS, &count, error))
        return FALSE;
    add_gpus(trace, totals->asked.gpus, same_word(type, "any") ? "" : type, count);
    return TRUE;
}

/* Up to Slurm 20.11 ReqMem ends in c (per CPU) or n (per node), which tells more than the total does. */
static gboolean read_memory(const Fields *fields, Field field, RecordedTotals *totals, GError **error)
{
    const char *at = fields->text[field];
    gint64 mb = 0;
    if (is_absent(at) || strcmp(at, "0?") == 0)
        return TRUE;
    if (!scan_size(&at, &mb) || (*at != '\0' && !is_one_of(at, "c|n")))
        return fields_refuse(fields, field, "a size such as 16G, or a number of MiB", error);
    if (same_word(at, "n") && mb >= PER_CPU_MARK) {
        mb -= PER_CPU_MARK;
        at = "c";
    }
    if (*at != '\0' || totals->asked.mem_mb == 0)
        totals->asked.mem_mb = mb;
    if (*at != '\0')
        totals->mem_scope = same_word(at, "c") ? MEMORY_PER_CPU
                            : mb > 0           ? MEMORY_PER_NODE
                                               : MEMORY_WHOLE_NODE;
    return TRUE;
}

gboolean read_totals(GpusimTrace *trace, const Fields *fields, RecordedTotals *totals, GError **error)
{
    Totals *asked = &totals->asked;
    Totals *held = &totals->held;
    *totals = (RecordedTotals){.mem_scope = MEMORY_PER_JOB};
    if (!read_tres(trace, fields, FIELD_REQ_TRES, asked, error) ||
        !read_tres(trace, fields, FIELD_ALLOC_TRES, held, error))
        return FALSE;
    totals->asked_gpus_known = asked->cpus > 0 && held->gpus[0].count > 0;

    gboolean ok = read_count(fields, FIELD_NODES, &asked->nodes, error) &&
                  read_count(fields, FIELD_CPUS, &asked->cpus, error) &&
                  read_count(fields, FIELD_ALLOC_NODES, &held->nodes, error) &&
                  read_count(fields, FIELD_ALLOC_CPUS, &held->cpus, error) &&
                  read_gres(trace, fields, FIELD_ALLOC_GRES, held, error) &&
                  (held->gpus[0].count > 0 || read_gres(trace, fields, FIELD_REQ_GRES, asked, error)) &&
                  read_plain_gpus(trace, fields, totals, error) &&
                  read_memory(fields, FIELD_MEM, totals, error) &&
                  read_memory(fields, FIELD_REQ_MEM, totals, error);
    totals->asked_gpus_known |= asked->gpus[0].count > 0;
    return ok;
}
