/* SelectType and SelectTypeParameters: what is handed out to jobs, and in which units. */
#include "config/building/build.h"

#include "base/words.h"
#include "config/draft/values.h"

static void read_parameter(GpusimCluster *cluster, const char *word, Values values)
{
    static const CpuUnit units[] = {UNIT_CPU, UNIT_CORE, UNIT_SOCKET};
    int unit =
        word_index("CR_CPU|CR_Core|CR_Socket|CR_CPU_Memory|CR_Core_Memory|CR_Socket_Memory", '|', word);
    if (unit >= 0) {
        cluster->cpu_unit = cluster->cpu_unit == UNIT_NODE ? UNIT_NODE : units[unit % 3];
        cluster->tracks_memory = unit >= 3;
    } else if (same_word(word, "CR_Memory")) {
        cluster->tracks_memory = TRUE;
    } else if (same_word(word, "CR_ONE_TASK_PER_CORE")) {
        cluster->one_task_per_core = TRUE;
    } else if (same_word(word, "ENFORCE_BINDING_GRES")) {
        cluster->enforces_binding = TRUE;
    } else if (is_one_of(word, "CR_LLN|CR_CORE_DEFAULT_DIST_BLOCK|CR_Pack_Nodes|NONE")) {
        return; /* CR_LLN is read with the partitions; the others only pick among a node's cores */
    } else {
        values_refuse_or_warn(values, "SelectTypeParameters", "words such as CR_Core_Memory and CR_LLN",
                              GPUSIM_KIND_NOT_MODELLED, "SelectTypeParameters=%s is not modelled.", word);
    }
}

static void warn_of_unknown_memory(GpusimCluster *cluster)
{
    g_autofree Bitset *unknown = bitset_new(cluster->node_count);
    for (guint i = 0; i < cluster->node_count; i++)
        if (cluster->nodes[i].mem_mb == 0)
            bitset_add(unknown, i);
    warn_about_nodes(cluster, unknown, "No RealMemory is given for", ", so memory is not checked there.");
}

gboolean build_selection(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    Values values = {draft->global, error};
    int type = value_choice(values, "SelectType", "select/linear|select/cons_tres|select/cons_res", -1);
    cluster->lacks_select_type =
        type < 0 && draft->from_slurm_conf && entry_get(draft->global, "SelectTypeParameters") == NULL;
    if (cluster->lacks_select_type)
        warn(cluster->warnings,
             "No SelectType is given, so the release's default holds: select/cons_tres from "
             "Slurm 23.11, and whole nodes before. --set SelectType=select/cons_tres settles it.");
    cluster->cpu_unit = type == 0 ? UNIT_NODE : UNIT_CORE;
    cluster->tracks_memory = type != 0;

    g_auto(GStrv) words = g_strsplit(value_text(values, "SelectTypeParameters", ""), ",", -1);
    for (char **word = words; *word != NULL; word++)
        read_parameter(cluster, *word, values);
    if (!cluster->inferred)
        warn_of_unknown_memory(cluster);
    return values_ok(values);
}
