#include "tests/support/random-site.h"

#include "tests/support/files.h"

enum {
    LAST_SUBMIT_S = 1500
};

/* A site has few features, so that the shortcuts which some of them rule out are taken too. */
typedef struct {
    GRand *random;
    int pool_nodes; /* each of the three pools has so many */
    gboolean has_odd_requests, has_house_rules, has_untyped_jobs, has_shards, has_reservation, has_licenses;
    gboolean has_sockets;
    gboolean has_topology;
    gboolean has_qos; /* that preempt each other */
} Draw;

static int up_to(const Draw *draw, int most)
{
    return g_rand_int_range(draw->random, 0, most + 1);
}

static gboolean one_in(const Draw *draw, int count)
{
    return up_to(draw, count - 1) == 0;
}

static const char *one_of(const Draw *draw, const char *const *words)
{
    return words[up_to(draw, (int)g_strv_length((char **)words) - 1)];
}

#define ONE_OF(draw, ...) one_of(draw, (const char *const[]){__VA_ARGS__, NULL})

static void write_hardware(const Draw *draw, GString *out)
{
    int last = draw->pool_nodes;
    g_string_append_printf(out, "NodeName=a[1-%d] CPUs=8 RealMemory=8000 Gres=gpu:a:4%s;", last,
                           draw->has_shards ? ",shard:8" : "");
    if (draw->has_sockets)
        g_string_append_printf(out, "NodeName=a[1-%d] Sockets=2 CoresPerSocket=4 %s;", last,
                               ONE_OF(draw, "GpuSockets=0,0,1,1", "GpuSockets=1,0,0,0",
                                      "GpuSockets=0,0,1,1 RestrictedCoresPerGPU=1"));
    g_string_append_printf(out, "NodeName=b[1-%d] CPUs=12 RealMemory=16000 Gres=%s Features=fast %s;", last,
                           ONE_OF(draw, "gpu:b:2", "gpu:b:2", "gpu:b:2", "gpu:b:2,gpu:a:1"),
                           ONE_OF(draw, "", "", "Weight=0", "Weight=5"));
    g_string_append_printf(out, "NodeName=c[1-%d] CPUs=8 ThreadsPerCore=%d RealMemory=6000 Gres=gpu:c:1;",
                           last, 1 + one_in(draw, 4));
    g_string_append_printf(
        out, "PartitionName=main Nodes=a[1-%d],b[1-%d] Default=YES %s;", last, last,
        draw->has_house_rules
            ? ONE_OF(draw, "OverSubscribe=YES:2", "OverSubscribe=FORCE:2", "ExclusiveUser=YES")
            : ONE_OF(draw, "", "", "", "", "LLN=YES", "DefMemPerCPU=500"));
    g_string_append_printf(out, "PartitionName=side Nodes=c[1-%d]%s %s;", last, one_in(draw, 2) ? ",b1" : "",
                           ONE_OF(draw, "", "", "PriorityTier=2", "PriorityTier=2", "MaxCPUsPerNode=6"));
}

/* Leaves and blocks may cut across the pools, and leave some nodes out. */
static void write_topology(const Draw *draw, GString *out)
{
    gboolean is_tree = one_in(draw, 2);
    int size = 2 + up_to(draw, draw->pool_nodes / 2);
    int count = (3 * draw->pool_nodes - (one_in(draw, 4) ? 2 : 0)) / size;
    for (int node = 0; node < count * size; node++) {
        if (node % size == 0)
            g_string_append_printf(out, "%sName=s%d Nodes=", is_tree ? "Switch" : "Block", node / size);
        g_string_append_printf(out, "%c%d%c", 'a' + node / draw->pool_nodes, 1 + node % draw->pool_nodes,
                               (node + 1) % size == 0 ? ';' : ',');
    }
    if (!is_tree && one_in(draw, 2))
        g_string_append_printf(out, "BlockSizes=%d,%d;", size, size << (1 + up_to(draw, 1)));
    if (is_tree)
        g_string_append_printf(out, "SwitchName=top Switches=s[0-%d];",
                               one_in(draw, 3) ? count / 2 : count - 1);
}

static void write_rules(const Draw *draw, GString *out)
{
    g_string_append(out,
                    ONE_OF(draw, "", "PriorityWeightFairshare=900; PriorityWeightAge=500; PriorityMaxAge=20;",
                           "PriorityWeightJobSize=900; PriorityWeightAge=90; PriorityCalcPeriod=1;"));
    g_string_append_printf(out, "SchedulerParameters=%s;",
                           ONE_OF(draw, "bf_continue", "bf_resolution=10,bf_interval=10",
                                  "bf_max_job_test=12", "bf_max_job_user=3,default_queue_depth=4",
                                  "bf_window=10,defer", "bf_resolution=5,bf_node_space_size=8",
                                  "bf_job_part_count_reserve=2"));
    if (draw->has_qos)
        g_string_append_printf(
            out,
            "PreemptType=preempt/qos; PreemptMode=%s; QOS=low %s; QOS=other; QOS=normal Preempt=low;"
            "QOS=high Preempt=normal%s;",
            ONE_OF(draw, "CANCEL", "REQUEUE", "SUSPEND,GANG"),
            ONE_OF(draw, "", "Flags=NoReserve", "GraceTime=20", "PreemptExemptTime=1:00"),
            ONE_OF(draw, "", ",low"));
    else if (one_in(draw, 4))
        g_string_append_printf(out, "PreemptType=preempt/partition_prio; PreemptMode=%s;",
                               ONE_OF(draw, "CANCEL", "REQUEUE", "SUSPEND,GANG"));
    if (one_in(draw, 4))
        g_string_append_printf(out, "QOS=normal %s;",
                               ONE_OF(draw, "MaxTRESPerUser=gres/gpu=6", "MaxJobsPerUser=4",
                                      "MaxSubmitJobsPerUser=9", "MaxTRESPerUser=node=3",
                                      "GrpTRESRunMins=cpu=400"));
    if (one_in(draw, 4))
        g_string_append_printf(
            out, "%s;",
            ONE_OF(draw, "QOS=normal MaxJobsAccruePerUser=2", "QOS=normal GrpJobsAccrue=5",
                   "Account=root MaxJobsAccrue=1; PriorityWeightAge=900; PriorityCalcPeriod=1",
                   "QOS=normal MaxJobsAccruePerUser=1; PriorityWeightAge=900; PriorityFlags=INCR_ONLY",
                   "QOS=normal MinPrioThreshold=300",
                   "QOS=normal MaxTRESRunMinsPerUser=cpu=200 UsageFactor=1.5",
                   ("QOS=normal GrpTRESMins=cpu=300 GrpTRESRaw=cpu=100; PriorityWeightAge=9; "
                    "PriorityDecayHalfLife=10"),
                   "QOS=normal LimitFactor=1.5; Account=root GrpTRES=billing=30",
                   "QOS=normal Flags=Relative MaxTRESPerAccount=cpu=60 MaxTRESPerUser=node=70,gres/gpu=70"));
    if (draw->has_licenses)
        g_string_append(out, "Licenses=l:2;");
    int from = up_to(draw, LAST_SUBMIT_S);
    const char *flags = draw->has_reservation ? ONE_OF(draw, "", "", "Flags=HOURLY") : "";
    /* Past periods lie on other nodes and on a part of one. A line without Past would change them all. */
    if (draw->has_reservation && from % 2 == 0)
        g_string_append_printf(out,
                               "ReservationName=r Past=YES Nodes=a2,b1 StartTime=%d EndTime=%d;"
                               "ReservationName=r Past=YES Nodes=a1 CoreCnt=2 StartTime=%d EndTime=%d;"
                               "ReservationName=r Past=YES Nodes=a[1-2] StartTime=%d Duration=%d;",
                               from / 4, from / 2, from / 2, from * 3 / 4, from, 2 + from % 9);
    else if (draw->has_reservation)
        g_string_append_printf(out, "ReservationName=r Nodes=a[1-2] StartTime=%d Duration=%d %s;", from,
                               2 + from % 9, flags);
    from = up_to(draw, LAST_SUBMIT_S);
    if (one_in(draw, 6))
        g_string_append_printf(out, "DownNodes=a2,b1 StartTime=%d EndTime=%d State=%s;", from, from + 300,
                               from % 3 == 0 ? "DRAIN" : "DOWN");
}

static void write_power_saving(const Draw *draw, GString *out)
{
    int idle_s = up_to(draw, 90);
    int shutdown_s = up_to(draw, 40);
    g_string_append_printf(out, "SuspendTime=%d; SuspendTimeout=%d; BootTime=%d;", idle_s, shutdown_s,
                           up_to(draw, 100));
    g_string_append(out, ONE_OF(draw, "", "NodeName=a[1-2],b2 State=CLOUD;", "SuspendExcParts=side;",
                                "SuspendRate=2; ResumeRate=3;"));
}

static void write_request(const Draw *draw, int id, GString *out)
{
    char pool = (char)('a' + up_to(draw, 2));
    int nodes = one_in(draw, 3) ? 1 + up_to(draw, draw->pool_nodes - 1) : 1;
    int gpus = 1 + up_to(draw, pool == 'a' ? 3 : pool == 'b');
    g_string_append(out,
                    draw->has_qos ? ONE_OF(draw, "low|", "low|", "normal|", "other|", "high|") : "normal|");
    g_string_append_printf(out, "%s|sbatch -N%d", pool == 'c' ? "side" : "main", nodes);
    if (draw->has_shards && pool == 'a' && one_in(draw, 3))
        g_string_append_printf(out, " --gres=shard:%d", 1 + gpus % 2);
    else if (draw->has_odd_requests && one_in(draw, 4))
        g_string_append_printf(out, " --gpus=%d", nodes + gpus - 1);
    else if (draw->has_untyped_jobs && one_in(draw, 3))
        g_string_append(out, ONE_OF(draw, "", " --gres=gpu:1"));
    else
        g_string_append_printf(out, " --gres=gpu:%c:%d", pool, gpus);

    if (draw->has_odd_requests && one_in(draw, 4))
        g_string_append_printf(out, " -n%d --mem-per-cpu=500", nodes + up_to(draw, 5 * nodes));
    else
        g_string_append_printf(out, " -c%d --mem=%d", 1 + up_to(draw, 5), 1000 << up_to(draw, 2));
    if (draw->has_odd_requests && one_in(draw, 3))
        g_string_append(out, ONE_OF(draw, " --exclusive", " -C fast", " -x a2,b1", " --nice=100",
                                    " --hint=nomultithread"));
    else if (draw->has_odd_requests && one_in(draw, 6))
        g_string_append(out, ONE_OF(draw, " --contiguous", " -w a1"));
    if (draw->has_house_rules && one_in(draw, 2))
        g_string_append(out, ONE_OF(draw, " --oversubscribe", " --oversubscribe", " --exclusive=user"));
    if (draw->has_sockets && one_in(draw, 3))
        g_string_append(out, " --gres-flags=enforce-binding");
    if (draw->has_topology && one_in(draw, 4))
        g_string_append(out, ONE_OF(draw, " --switches=1", " --switches=2@0:40", " --segment=2",
                                    " --segment=1 --spread-segments", " --segment=2 --consolidate-segments"));
    if (draw->has_topology && draw->has_untyped_jobs && one_in(draw, 10))
        g_string_append(out, " --exclusive=topo");
    if (draw->has_licenses && one_in(draw, 5))
        g_string_append(out, " -L l");
    if (draw->has_reservation && pool == 'a' && nodes == 1 && one_in(draw, 5))
        g_string_append(out, " --reservation=r");
    if (id > 1 && one_in(draw, 12))
        g_string_append_printf(out, " -d afterany:%d", id - 1);
    if (draw->has_untyped_jobs && one_in(draw, 12))
        g_string_append(out, " -p main,side");
}

/* One job, several that are alike, an array or a heterogeneous job. */
static void write_submission(const Draw *draw, int id, int submit, GString *out)
{
    const char *separator = ONE_OF(draw, "", "", "", "000", "_", draw->has_odd_requests ? "+" : "");
    int user = up_to(draw, 3);
    int limit_min = 1 + up_to(draw, 9);
    g_autoptr(GString) request = g_string_new(NULL);
    write_request(draw, id, request);
    if (*separator == '_' && one_in(draw, 3))
        g_string_append(request, " -a 0-9%2");
    int count = *separator == '\0' ? 1 : *separator == '+' ? 2 : 2 + up_to(draw, 5);
    for (int i = 0; i < count; i++) {
        int run_s = one_in(draw, 20) ? 0 : up_to(draw, 65 * limit_min);
        g_string_append_printf(out, count > 1 ? "%d%s%d" : "%d", id, separator, i);
        g_string_append_printf(out, "|u%d|%d|", user, submit);
        if (one_in(draw, 20))
            g_string_append_printf(out, "CANCELLED|None|%d", submit + run_s);
        else
            g_string_append_printf(out, "COMPLETED|%d|%d", submit, submit + run_s);
        g_string_append_printf(out, "|%d|%s\n", limit_min, request->str);
    }
}

RandomSite random_site(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Draw draw = {.random = random};
    draw.pool_nodes = one_in(&draw, 8) ? 24 : 2 + up_to(&draw, 3); /* some node sets take two words */
    draw.has_odd_requests = one_in(&draw, 2);
    draw.has_house_rules = one_in(&draw, 5);
    draw.has_untyped_jobs = one_in(&draw, 2);
    draw.has_shards = one_in(&draw, 6);
    draw.has_reservation = one_in(&draw, 5);
    draw.has_licenses = one_in(&draw, 6);
    draw.has_qos = one_in(&draw, 4);
    draw.has_sockets = one_in(&draw, 5);
    draw.has_topology = one_in(&draw, 3);

    GString *lines = g_string_new(NULL);
    write_hardware(&draw, lines);
    if (draw.has_topology)
        write_topology(&draw, lines);
    write_rules(&draw, lines);
    GString *jobs = g_string_new("JobID|User|Submit|State|Start|End|Timelimit|QOS|Partition|SubmitLine\n");
    int count = 30 + 3 * draw.pool_nodes;
    for (int id = 1, submit = 0; id <= count; id++, submit += up_to(&draw, LAST_SUBMIT_S / count))
        write_submission(&draw, id, submit, jobs);
    if (one_in(&draw, 5))
        write_power_saving(&draw, lines);
    return (RandomSite){keep(g_string_free(lines, FALSE), g_free), keep(g_string_free(jobs, FALSE), g_free)};
}
