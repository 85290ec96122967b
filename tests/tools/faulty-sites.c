#include "tests/tools/faulty-sites.h"

enum {
    HOUR_S = 3600,
    DAY_S = 86400,
    NODE_GPUS = 4,
    NODE_CPUS = 32
};

typedef struct {
    GRand *random;
    GString *conf, *jobs;
    guint count, nodes;
    double span_s;
} Site;

/* Jobs of one kind. */
typedef struct {
    double at_once; /* how many run at a time, on average */
    double run_s;   /* they run for half to one and a half of this */
    guint nodes, cpus, gpus;
    const char *type, *partition, *user; /* by default none, the default, and one of eight */
    int limit_s;                         /* 0 for twice the run time, -1 for none */
} Kind;

static void add_job(Site *site, const Kind *kind, double submit)
{
    int run_s = (int)(kind->run_s * g_rand_double_range(site->random, 0.5, 1.5));
    const char *limit = kind->limit_s < 0 ? "" : text_of("%d", kind->limit_s > 0 ? kind->limit_s : 2 * run_s);
    g_string_append_printf(
        site->jobs, "%u,%.0f,%d,%s,%u,%u,%u,%s,%s,%s\n", ++site->count, submit, run_s, limit,
        MAX(1, kind->nodes), MAX(1, kind->cpus), kind->gpus, kind->type != NULL ? kind->type : "",
        kind->partition != NULL ? kind->partition : "gpu",
        kind->user != NULL ? kind->user : text_of("u%d", g_rand_int_range(site->random, 0, 8)));
}

/* Arrivals at random over the whole span. */
static void add_stream(Site *site, Kind kind)
{
    for (int left = (int)(kind.at_once * site->span_s / kind.run_s); left > 0; left--)
        add_job(site, &kind, g_rand_double(site->random) * site->span_s);
}

/* The same work, all at once each morning. */
static void add_floods(Site *site, Kind kind)
{
    for (int day = 0; day < site->span_s / DAY_S; day++)
        for (int left = (int)(kind.at_once * DAY_S / kind.run_s); left > 0; left--)
            add_job(site, &kind, (double)day * DAY_S + HOUR_S);
}

static void plant(Site *site, Fault fault)
{
    double gpus = site->nodes * NODE_GPUS;
    Kind small = {.at_once = 0.4 * gpus, .run_s = HOUR_S, .gpus = 1};
    Kind wide = {0.45,        3 * HOUR_S, site->nodes / 2, site->nodes / 2, site->nodes / 2 * NODE_GPUS,
                 .limit_s = 0};
    Kind without_gpus = {0.6 * site->nodes * 8, 6 * HOUR_S, .cpus = NODE_CPUS / 8};
    switch (fault) {
    case FAULT_NONE_IDLE:
    case FAULT_NONE_BUSY:
        small.at_once = (fault == FAULT_NONE_IDLE ? 0.15 : 0.85) * gpus;
        small.limit_s = 2 * HOUR_S;
        break;
    case FAULT_BACKFILL_OFF:
        g_string_append(site->conf, "SchedulerType=sched/builtin\n");
        add_stream(site, wide);
        break;
    case FAULT_NO_LIMITS:
        small.limit_s = -1;
        small.run_s /= 2;
        add_stream(site, (Kind){1, 6 * HOUR_S, .gpus = 1});
        add_stream(site, (Kind){0.08, HOUR_S / 2.0, site->nodes, site->nodes, site->nodes * NODE_GPUS,
                                .limit_s = 0});
        break;
    case FAULT_STRANDED:
        g_string_append(site->conf, "PartitionName=cpu Nodes=ALL\n");
        without_gpus.partition = "cpu";
        add_floods(site, without_gpus);
        break;
    case FAULT_STRANDED_IN_PARTITION:
        add_floods(site, without_gpus);
        break;
    case FAULT_FLOOD:
    case FAULT_FLOOD_OF_ALIKE:
        small.limit_s = 12 * HOUR_S;
        add_floods(site, (Kind){0.4 * gpus, fault == FAULT_FLOOD ? 4 * HOUR_S : HOUR_S, .gpus = 1,
                                .user = "hog", .limit_s = small.limit_s});
        break;
    case FAULT_MIG_STUCK:
        add_stream(site, (Kind){0.9 * gpus, 3 * HOUR_S, .gpus = 1, .type = "a100", .limit_s = DAY_S});
        small = (Kind){2 * site->nodes, HOUR_S, .gpus = 1, .type = "1g.10gb", .limit_s = DAY_S};
        break;
    }
    add_stream(site, small);
}

void write_faulty_site(Fault fault, guint32 seed, double days)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) conf = g_string_new(NULL);
    g_autoptr(GString) jobs =
        g_string_new("job_id,submit,runtime,time_limit,nodes,cpus,gpus,gpu_type,partition,user\n");
    Site site = {random, conf, jobs, .nodes = 2 + seed % 3, .span_s = days * DAY_S};
    g_string_printf(conf,
                    "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core\n"
                    "NodeName=%c[1-%u] CPUs=%d Gres=gpu:a100:%d%s\n"
                    "PartitionName=gpu Nodes=ALL Default=YES MaxTime=3-0\n",
                    'a' + seed % 26, site.nodes, NODE_CPUS, NODE_GPUS,
                    fault == FAULT_MIG_STUCK ? ",gpu:1g.10gb:7" : "");
    plant(&site, fault);
    temp_file("slurm.conf", conf->str);
    temp_file("jobs.csv", jobs->str);
}
