/* Random clusters and jobs, small and crowded, with coarse times so that events often coincide. */
#include "model.h"

#include "fit.h"

static int between(GRand *rand, int least, int most)
{
    return g_rand_int_range(rand, least, most + 1);
}

static gboolean one_in(GRand *rand, int odds)
{
    return g_rand_int_range(rand, 0, odds) == 0;
}

static ModelNode draw_node(GRand *rand, Traits traits)
{
    ModelNode node = {0};
    node.threads = one_in(rand, 4) ? 2 : 1;
    node.cpus = 2 * between(rand, 2, traits & WITH_ONE_NODE ? 10 : 6);
    node.mem_mb = 1000 * between(rand, 4, 16);
    node.weight = one_in(rand, 3) ? between(rand, 2, 3) : 1;
    node.is_fast = one_in(rand, 2);
    if (traits & WITH_ONE_NODE) {
        node.gpus[0] = between(rand, 2, MAX_DEVICES);
    } else if (one_in(rand, 3)) {
        node.gpus[0] = between(rand, 1, 3);
        node.gpus[1] = between(rand, 1, 3);
    } else if (!one_in(rand, 5)) {
        int type = between(rand, 0, 1);
        node.gpus[type] = between(rand, 1, 4);
    }
    return node;
}

static ModelPartition draw_partition(GRand *rand, int node_count, Traits traits)
{
    ModelPartition partition = {0};
    int all = (1 << node_count) - 1;
    partition.nodes = (NodeSet)(one_in(rand, 3) ? all : between(rand, 1, all));
    partition.tier = one_in(rand, 3) ? 2 : 1;
    partition.max_nodes = one_in(rand, 5) ? 2 : MAX_NODES;
    partition.max_limit_s = one_in(rand, 4) ? 60 : 120;
    partition.default_limit_s = 60;
    partition.default_cpu_mem_mb = 250 * between(rand, 1, 3);
    partition.sharing = traits & WITH_SHARED_CORES ? (CoreSharing)between(rand, 0, 2) : CORES_OWNED;
    return partition;
}

static void draw_size(GRand *rand, Traits traits, ModelJob *job)
{
    job->parts = job->nodes = one_in(rand, traits & WITH_ONE_NODE ? 30 : 3) ? between(rand, 2, 3) : 1;
    job->node_cpus = between(rand, 1, one_in(rand, 3) ? 8 : 3);
    job->node_gpus = one_in(rand, 2) ? between(rand, 1, one_in(rand, 3) ? 4 : 2) : 0;
    if ((traits & WITH_TOPOLOGY) && one_in(rand, 8)) {
        job->parts = job->nodes = 4;
        job->segment = between(rand, 0, 2);
    }
    if (!(traits & WITH_SPLITS) || !one_in(rand, 3))
        return;

    job->parts = job->nodes + between(rand, 1, 4);
    job->nodes = one_in(rand, 2) ? 0 : job->nodes;
    if (one_in(rand, 3)) { /* --gpus */
        job->node_cpus = job->nodes == 0 ? 1 : job->node_cpus;
        job->part_gpus = 1;
    } else { /* -n, perhaps with --gpus-per-task */
        job->node_cpus = 0;
        job->part_cpus = between(rand, 1, 3);
        job->part_gpus = one_in(rand, 3);
    }
    job->node_gpus = job->part_gpus > 0 ? 0 : MIN(1, job->node_gpus);
}

static void draw_wishes(GRand *rand, int node_count, ModelJob *job)
{
    gboolean has_gpus = job->node_gpus + job->part_gpus > 0;
    job->gpu_type = has_gpus && one_in(rand, 3) ? between(rand, 0, GPU_TYPES - 1) : ANY_TYPE;
    job->exclusive = one_in(rand, 10);
    job->oversubscribe = !job->exclusive && one_in(rand, 2);
    job->needs_fast = one_in(rand, 8);
    job->required_node = one_in(rand, 15) ? between(rand, 0, node_count - 1) : NONE;
    job->excluded_node =
        job->required_node == NONE && one_in(rand, 15) ? between(rand, 0, node_count - 1) : NONE;
    job->mem_kind =
        (MemKind)between(rand, MEM_DEFAULT, has_gpus && !job->exclusive ? MEM_PER_GPU : MEM_PER_CPU);
    job->mem_mb = job->mem_kind == MEM_PER_NODE ? 500 * between(rand, 1, 12) : 250 * between(rand, 1, 6);
}

static void draw_times(GRand *rand, Traits traits, int span_s, int grain_s, ModelJob *job)
{
    job->submit = grain_s * between(rand, 0, span_s / grain_s);
    job->eligible = job->submit + (one_in(rand, 8) ? grain_s * between(rand, 1, 10) : 0);
    job->cancel = one_in(rand, 10) ? job->submit + grain_s * between(rand, 0, 30) : NONE;
    int limit_s = grain_s * between(rand, 1, 70 / grain_s);
    job->stated_limit_s = limit_s == 60 ? NONE : limit_s;
    job->run_s = one_in(rand, 3) ? limit_s : grain_s * between(rand, 1, limit_s / grain_s);
    if ((traits & WITH_ODD_LENGTHS) && one_in(rand, 6))
        job->run_s = one_in(rand, 2) ? 0 : limit_s + between(rand, 1, 30);
}

void model_draw(Model *model, guint32 seed, Traits traits)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    *model = (Model){.seed = seed, .sharing_is_new = (traits & WITH_NEW_SHARING) != 0};
    model->node_count = traits & WITH_MANY_NODES ? between(rand, MAX_NODES / 2, MAX_NODES)
                        : traits & WITH_ONE_NODE ? 1
                                                 : between(rand, 2, FEW_NODES);
    model->partition_count = between(rand, 1, MAX_PARTITIONS);
    model->job_count = traits & WITH_MANY_NODES ? MAX_JOBS : between(rand, FEW_JOBS / 2, FEW_JOBS);
    model->jobs_per_core = between(rand, 2, 3);
    if (traits & WITH_TOPOLOGY)
        model->network = (Network)between(rand, NETWORK_ONE_TREE, NETWORK_BLOCKS_OF_TWO_AND_FOUR);
    for (int i = 0; i < model->node_count; i++)
        model->nodes[i] = i > 0 && one_in(rand, 2) ? model->nodes[i - 1] : draw_node(rand, traits);
    for (int i = 0; i < model->partition_count; i++)
        model->partitions[i] = draw_partition(rand, model->node_count, traits);

    int span_s = between(rand, 50, 500) / (traits & WITH_MANY_NODES ? 4 : MIN(2, model->node_count));
    int grain_s = one_in(rand, 2) ? 5 : 1;
    for (ModelJob *job = model->jobs; job < model->jobs + model->job_count; job++) {
        if (job > model->jobs && one_in(rand, 5)) {
            *job = job[-1]; /* as the tasks of an array are */
            continue;
        }
        do { /* most impossible jobs are drawn again, so that the queue stays long */
            *job = (ModelJob){.partition = between(rand, 0, model->partition_count - 1)};
            job->priority = between(rand, 1, 4);
            job->lists_next_partition = (traits & WITH_PARTITION_LISTS) && one_in(rand, 2);
            draw_size(rand, traits, job);
            draw_wishes(rand, model->node_count, job);
            draw_times(rand, traits, span_s, grain_s, job);
        } while (!can_ever_run(model, job) && !one_in(rand, 8));
    }
}
