#include "traces/formats/pbs-request.h"

#include "base/diagnostics.h"
#include "base/hostlist.h"
#include "base/words.h"

#include <math.h>

#define GPU_MODES "shared|exclusive_process|exclusive_thread|exclusive|default|reseterr|prohibited"

/* The sums over a request's chunks. Doubles hold any count that a log can. */
typedef struct {
    double chunks, cpus, gpus, mem_mb;
    const char *gpu_type;
    GString *properties, *hosts;
} Sums;

/* PBS counts bytes unless a unit follows, and a word is eight of them. */
static gboolean parse_pbs_size(const char *text, double *mb)
{
    static const char units[] = "kmgtp";
    if (!scan_number(&text, mb))
        return FALSE;
    const char *unit = *text != '\0' ? strchr(units, g_ascii_tolower(*text)) : NULL;
    text += unit != NULL;
    *mb = ldexp(*mb, 10 * (unit != NULL ? (int)(unit - units) - 1 : -2) + (same_word(text, "w") ? 3 : 0));
    return is_one_of(text, "|b|w");
}

static void add_word(GString *list, char separator, const char *word)
{
    if (list->len < (1 << 16) && word_index(list->str, separator, word) < 0)
        g_string_append(list->len > 0 ? g_string_append_c(list, separator) : list, word);
}

/* Reads Torque's 2:ppn=4:gpus=1:bigmem or node01:ppn=8, or PBS Pro's 2:ncpus=4:mem=8gb:ngpus=1. */
static gboolean add_chunk(Sums *sums, const char *chunk, GStringChunk *storage)
{
    g_auto(GStrv) parts = g_strsplit(chunk, ":", -1);
    double count = 1;
    Sums each = {.cpus = 1};
    gboolean ok = TRUE;
    for (char **part = parts; ok && *part != NULL; part++) {
        char *value = strchr(*part, '=');
        if (value != NULL)
            *value++ = '\0';
        if (value == NULL && part == parts && !parse_number(*part, &count)) {
            add_word(sums->hosts, ',', *part);
            count = 1;
        } else if (value == NULL && part != parts && !is_one_of(*part, GPU_MODES))
            add_word(sums->properties, '&', *part);
        else if (value == NULL)
            continue;
        else if (is_one_of(*part, "ppn|ncpus"))
            ok = parse_number(value, &each.cpus);
        else if (is_one_of(*part, "gpus|ngpus"))
            ok = parse_number(value, &each.gpus);
        else if (same_word(*part, "mem"))
            ok = parse_pbs_size(value, &each.mem_mb);
        else if (is_one_of(*part, "gpu_type|gpu_model"))
            sums->gpu_type = g_string_chunk_insert(storage, value);
        else if (same_word(*part, "host"))
            add_word(sums->hosts, ',', value);
    }
    sums->chunks += count;
    sums->cpus += count * each.cpus;
    sums->gpus += count * each.gpus;
    sums->mem_mb += count * each.mem_mb;
    return ok;
}

/* The slots in the part of an exec_host item after its slash: 3, 0-3,7 or 0*16. */
static double count_slots(const char *at)
{
    double slots = 0;
    for (gint64 first = 0; scan_digits(&at, &first) > 0; at += *at == ',') {
        char mark = *at;
        gint64 second = first;
        if (mark == '-' || mark == '*') {
            at++;
            scan_digits(&at, &second);
        }
        slots += (double)(mark == '*' ? second : MAX(1, second - first + 1));
    }
    return slots;
}

/* Counts the slots of a list such as n1/0-3+n2/0-3, and adds its hosts to `hosts` unless that is NULL. */
static double read_places(const char *list, GPtrArray *hosts)
{
    g_auto(GStrv) items = g_strsplit(list != NULL ? list : "", "+", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    double slots = 0;
    for (char **item = items; *item != NULL; item++) {
        char *slash = strchr(*item, '/');
        slots += slash != NULL ? count_slots(slash + 1) : 1;
        if (slash != NULL)
            *slash = '\0';
        if (hosts != NULL && **item != '\0' && g_hash_table_add(seen, *item))
            g_ptr_array_add(hosts, g_strdup(*item));
    }
    return slots;
}

/* Of a list such as (n1:ncpus=8:ngpus=2)+(n2:ncpus=8:ngpus=2). */
static double count_vnode_gpus(const char *at)
{
    double gpus = 0;
    while (at != NULL && (at = strstr(at, ":ngpus=")) != NULL) {
        gint64 count = 0;
        at += strlen(":ngpus=");
        scan_digits(&at, &count);
        gpus += (double)count;
    }
    return gpus;
}

static gboolean add_request(Sums *sums, const PbsResources *resources, GStringChunk *storage, GError **error)
{
    const char *text = resources->select != NULL  ? resources->select
                       : resources->nodes != NULL ? resources->nodes
                                                  : resources->needed_nodes;
    g_autofree char *chunks_only = g_strndup(text != NULL ? text : "", text != NULL ? strcspn(text, "#") : 0);
    g_auto(GStrv) chunks = g_strsplit(chunks_only, "+", -1);
    for (char **chunk = chunks; *chunk != NULL; chunk++)
        if (!add_chunk(sums, *chunk, storage))
            return fail(
                error, "Resource_List: cannot read \"%.80s\" (expected a form such as 2:ppn=4:gpus=1)", text);

    /* The job's own totals win over those of its chunks. */
    double number = 0;
    if (resources->procs != NULL && parse_number(resources->procs, &number))
        sums->cpus = sums->cpus > 1 ? sums->cpus + number : number;
    if (resources->ncpus != NULL && parse_number(resources->ncpus, &number))
        sums->cpus = MAX(sums->cpus, number);
    if (resources->ngpus != NULL && parse_number(resources->ngpus, &number))
        sums->gpus = MAX(sums->gpus, number);
    const char *size = resources->mem != NULL ? resources->mem : resources->pmem;
    if (size != NULL && !parse_pbs_size(size, &number))
        return fail(error, "Resource_List.mem: cannot read \"%.80s\" (expected a size such as 16gb)", size);
    if (size != NULL)
        sums->mem_mb = number * (resources->mem != NULL ? 1 : MAX(1, sums->cpus));
    return TRUE;
}

static const char *keep_number(GStringChunk *storage, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_string_chunk_insert(storage, g_ascii_formatd(text, sizeof text, "%.15g", ceil(number)));
}

gboolean pbs_request_read(const PbsResources *resources, Fields *fields, GStringChunk *storage,
                          GError **error)
{
    g_autoptr(GString) properties = g_string_new(NULL);
    g_autoptr(GString) named_hosts = g_string_new(NULL);
    Sums sums = {.gpu_type = "", .properties = properties, .hosts = named_hosts};
    if (!add_request(&sums, resources, storage, error))
        return FALSE;

    /* The scheduler may put several chunks on one host, so the hosts that the job got count. */
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    double slots = read_places(resources->exec_host, hosts);
    double gpus = read_places(resources->exec_gpus, NULL);
    if (gpus == 0)
        gpus = sums.gpus > 0 ? sums.gpus : count_vnode_gpus(resources->exec_vnode);
    char *gres = g_string_chunk_insert(storage, resources->gres != NULL && gpus == 0 ? resources->gres : "");
    g_autoptr(GString) node_list = g_string_new(NULL);
    hostlist_append(node_list, (const char *const *)hosts->pdata, hosts->len);

    fields->text[FIELD_NODES] = keep_number(storage, hosts->len > 0 ? hosts->len : sums.chunks);
    fields->text[FIELD_CPUS] = keep_number(storage, MAX(sums.cpus, slots));
    fields->text[FIELD_GPUS] = keep_number(storage, gpus);
    fields->text[FIELD_REQ_GRES] = g_strdelimit(g_strdelimit(gres, "+%", ','), "@", ':');
    fields->text[FIELD_MEM] = keep_number(storage, sums.mem_mb);
    fields->text[FIELD_GPU_TYPE] = sums.gpu_type;
    fields->text[FIELD_NODE_LIST] = g_string_chunk_insert(storage, node_list->str);
    fields->text[FIELD_CONSTRAINTS] = g_string_chunk_insert(storage, properties->str);
    fields->text[FIELD_REQUIRED_NODES] = g_string_chunk_insert(storage, named_hosts->str);
    fields->text[FIELD_SHARING] =
        resources->place != NULL && strstr(resources->place, "excl") != NULL ? "NO" : "";
    return TRUE;
}
