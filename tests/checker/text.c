/* A model as slurm.conf and as sacct's output. */
#include "model.h"

static const char *const type_names[GPU_TYPES] = {"a100", "t4"};

static void write_node(GString *out, const ModelNode *node, int index)
{
    g_string_append_printf(out,
                           "NodeName=n%d Sockets=1 CoresPerSocket=%d ThreadsPerCore=%d RealMemory=%d "
                           "Weight=%d Feature=%s",
                           index, node->cpus / node->threads, node->threads, node->mem_mb, node->weight,
                           node->is_fast ? "fast" : "slow");
    const char *lead = " Gres=";
    for (int type = 0; type < GPU_TYPES; type++)
        if (node->gpus[type] > 0) {
            g_string_append_printf(out, "%sgpu:%s:%d", lead, type_names[type], node->gpus[type]);
            lead = ",";
        }
    g_string_append_c(out, '\n');
}

static void write_sharing(GString *out, const Model *model, const ModelPartition *partition)
{
    if (partition->sharing != CORES_OWNED)
        g_string_append_printf(out, " OverSubscribe=%s:%d",
                               partition->sharing == CORES_ALWAYS_SHARED ? "FORCE" : "YES",
                               model->jobs_per_core);
}

static void write_partition(GString *out, const Model *model, int index)
{
    const ModelPartition *partition = &model->partitions[index];
    g_string_append_printf(
        out, "PartitionName=p%d PriorityTier=%d MaxNodes=%d MaxTime=%d DefaultTime=%d DefMemPerCPU=%d", index,
        partition->tier, partition->max_nodes, partition->max_limit_s / 60, partition->default_limit_s / 60,
        partition->default_cpu_mem_mb);
    if (!model->sharing_is_new)
        write_sharing(out, model, partition);
    const char *lead = " Nodes=";
    for (int node = 0; node < model->node_count; node++)
        if (has_node(partition->nodes, node)) {
            g_string_append_printf(out, "%sn%d", lead, node);
            lead = ",";
        }
    g_string_append_c(out, '\n');
}

static void write_network(GString *out, const Model *model)
{
    gboolean has_blocks = model->network >= NETWORK_BLOCKS_OF_TWO;
    int leaves = (model->node_count + 1) / 2;
    g_string_append_printf(out, "TopologyPlugin=topology/%s\n", has_blocks ? "block" : "tree");
    for (int leaf = 0; leaf < leaves; leaf++)
        g_string_append_printf(out, "%sName=s%d Nodes=n[%d-%d]\n", has_blocks ? "Block" : "Switch", leaf,
                               2 * leaf, 2 * leaf + 1);
    if (has_blocks)
        g_string_append(out, model->network == NETWORK_BLOCKS_OF_TWO ? "BlockSizes=2\n" : "BlockSizes=2,4\n");
    int below = model->network == NETWORK_ONE_TREE ? leaves : 2;
    for (int leaf = 0; leaf < leaves && !has_blocks; leaf += below)
        g_string_append_printf(out, "SwitchName=top%d Switches=s[%d-%d]\n", leaf, leaf,
                               MIN(leaf + below, leaves) - 1);
}

char *model_write_conf(const Model *model)
{
    GString *out =
        g_string_new("SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nGresTypes=gpu\n");
    /* Nodes in no partition, which put the others on both sides of the 64th. */
    if (model->node_count > FEW_NODES)
        g_string_append(out, "NodeName=idle[1-55] CPUs=1 RealMemory=1\n");
    for (int i = 0; i < model->node_count; i++)
        write_node(out, &model->nodes[i], i);
    for (int i = 0; i < model->partition_count; i++)
        write_partition(out, model, i);
    if (model->network != NETWORK_FLAT)
        write_network(out, model);
    return g_string_free(out, FALSE);
}

char *model_write_changes(const Model *model)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < model->partition_count && model->sharing_is_new; i++) {
        g_string_append_printf(out, "PartitionName=p%d State=UP", i);
        write_sharing(out, model, &model->partitions[i]);
        g_string_append_c(out, ';');
    }
    return g_string_free(out, FALSE);
}

static gboolean any_partition_shares(const Model *model)
{
    for (int i = 0; i < model->partition_count; i++)
        if (model->partitions[i].sharing != CORES_OWNED)
            return TRUE;
    return FALSE;
}

static void write_size(GString *out, const ModelJob *job)
{
    if (job->nodes > 0)
        g_string_append_printf(out, " -N%d", job->nodes);
    if (job->part_cpus > 0)
        g_string_append_printf(out, " -n%d -c%d", job->parts, job->part_cpus);
    else if (job->nodes > 0)
        g_string_append_printf(out, " --ntasks-per-node=1 -c%d", job->node_cpus);

    g_autofree char *type =
        job->gpu_type != ANY_TYPE ? g_strconcat(type_names[job->gpu_type], ":", NULL) : g_strdup("");
    if (job->node_gpus > 0)
        g_string_append_printf(out, " --gres=gpu:%s%d", type, job->node_gpus);
    else if (job->part_gpus > 0 && job->part_cpus > 0)
        g_string_append_printf(out, " --gpus-per-task=%s%d", type, job->part_gpus);
    else if (job->part_gpus > 0)
        g_string_append_printf(out, " --gpus=%s%d", type, job->parts);
}

static void write_wishes(GString *out, const ModelJob *job)
{
    static const char *const mem_options[] = {NULL, "mem", "mem-per-cpu", "mem-per-gpu"};
    if (job->mem_kind != MEM_DEFAULT)
        g_string_append_printf(out, " --%s=%d", mem_options[job->mem_kind], job->mem_mb);
    if (job->required_node != NONE)
        g_string_append_printf(out, " --nodelist=n%d", job->required_node);
    if (job->excluded_node != NONE)
        g_string_append_printf(out, " --exclude=n%d", job->excluded_node);
    if (job->segment > 0)
        g_string_append_printf(out, " --segment=%d", job->segment);
    g_string_append(out, job->exclusive ? " --exclusive" : "");
    g_string_append(out, job->oversubscribe ? " --oversubscribe" : "");
    g_string_append(out, job->needs_fast ? " -C fast" : "");
}

static void write_job(GString *out, const Model *model, int index)
{
    const ModelJob *job = &model->jobs[index];
    g_string_append_printf(out, "%d|p%d", index, job->partition);
    if (job->lists_next_partition)
        g_string_append_printf(out, ",p%d", next_partition(model, job));
    g_string_append_printf(out, "|%d|%d|%d|", job->priority, job->submit, job->eligible);
    if (job->cancel != NONE)
        g_string_append_printf(out, "CANCELLED|None|%d|0|", job->cancel);
    else if (any_partition_shares(model)) /* a made-up start would say how far cores were shared */
        g_string_append_printf(out, "COMPLETED|||%d|", job->run_s);
    else
        g_string_append_printf(out, "COMPLETED|%d|%d|%d|", job->eligible, job->eligible + job->run_s,
                               job->run_s);
    if (job->stated_limit_s != NONE)
        g_string_append_printf(out, "00:%02d:%02d", job->stated_limit_s / 60, job->stated_limit_s % 60);
    g_string_append(out, "|sbatch");
    if (job->stated_limit_s != NONE) /* or a limit above MaxTime would be taken for an operator's extension */
        g_string_append_printf(out, " --time=%d:%02d", job->stated_limit_s / 60, job->stated_limit_s % 60);
    write_size(out, job);
    write_wishes(out, job);
    g_string_append(out, " job.sh\n");
}

char *model_write_trace(const Model *model)
{
    GString *out = g_string_new(
        "JobID|Partition|Priority|Submit|Eligible|State|Start|End|ElapsedRaw|Timelimit|SubmitLine\n");
    /* Every other trace runs backwards, so that a job's number and not its row must break ties. */
    for (int row = 0; row < model->job_count; row++) {
        int index = model->seed % 2 == 0 ? row : model->job_count - 1 - row;
        write_job(out, model, index);
    }
    return g_string_free(out, FALSE);
}
