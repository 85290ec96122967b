/* Clusters written as YAML and read back. */
#include "tests/support/replay.h"
#include "tests/support/tsv.h"

static const char *yaml_of(const GpusimCluster *cluster)
{
    return keep(gpusim_cluster_to_yaml(cluster), g_free);
}

static const GpusimCluster *read_back(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    const GpusimCluster *copy = cluster_from(LIST(temp_file("copy.yaml", yaml_of(cluster))), NULL, trace);
    cr_assert_str_eq(yaml_of(copy), yaml_of(cluster));
    return copy;
}

Test(cluster_writing, every_recording_replays_alike_from_its_yaml)
{
    const GPtrArray *rows = tsv_rows(source_path("tests/recordings/replayable.tsv"));
    for (guint i = 0; i < rows->len; i++) {
        const char *folder = source_path(text_of("tests/recordings/%s", ((char **)rows->pdata[i])[0]));
        const GpusimTrace *trace = trace_from_file(text_of("%s/jobs.sacct", folder), NULL);
        const GpusimCluster *cluster = cluster_from(LIST(folder), NULL, trace);
        cr_assert_str_eq(outline_of(replay_loaded(trace, read_back(cluster, trace), "slurm")),
                         outline_of(replay_loaded(trace, cluster, "slurm")), "%s", folder);
    }
}

/* When each run starts and ends, and on how many nodes. */
static const char *times_of(const GpusimSchedule *schedule)
{
    g_autoptr(GString) text = g_string_new(NULL);
    GpusimRun run = {.size = sizeof run};
    for (gsize i = 0; gpusim_schedule_get_run(schedule, i, &run); i++)
        g_string_append_printf(text, "%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT " %d\n", run.start, run.end,
                               (int)run.nodes);
    return text_of("%s", text->str);
}

Test(cluster_writing, every_recording_replays_alike_in_disguise)
{
    const GPtrArray *rows = tsv_rows(source_path("tests/recordings/replayable.tsv"));
    for (guint i = 0; i < rows->len; i++) {
        const char *folder = source_path(text_of("tests/recordings/%s", ((char **)rows->pdata[i])[0]));
        GpusimTrace *trace =
            keep(gpusim_trace_load(LIST(folder), NULL, NULL), (GDestroyNotify)gpusim_trace_free);
        const GpusimCluster *cluster = cluster_from(LIST(folder), NULL, trace);
        const char *before = times_of(replay_loaded(trace, cluster, "slurm"));
        const char *yaml = keep(gpusim_disguise(trace, cluster), g_free);
        cr_expect_not(contains(yaml, "alice"));
        cr_expect_str_eq(times_of(replay_loaded(trace, cluster_from_text(yaml), "slurm")), before, "%s",
                         folder);
    }
}

Test(cluster_writing, real_sites_read_back)
{
    const GPtrArray *rows = tsv_rows(reference_path("field-data/facts.tsv"));
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        if (g_str_equal(row[1], "slurm.conf"))
            read_back(cluster_from(LIST(reference_path(text_of("field-data/%s", row[0]))), NULL, NULL), NULL);
    }
}

Test(cluster_writing, every_kind_of_entry_is_written)
{
    temp_file("gres.conf",
              "Name=gpu Type=t4 File=/dev/a Cores=4-7\nName=gpu Type=t4 File=/dev/b Cores=0-3\n");
    const char *conf = temp_file("slurm.conf", "DefMemPerCPU=10\nSchedulerParameters=bf_new_word\n"
                                               "NodeName=g[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 "
                                               "CoreSpecCount=1 Gres=gpu:t4:2,shard:8\n"
                                               "PartitionName=p Nodes=ALL TRESBillingWeights=Mem=0.25G\n");
    const GpusimCluster *cluster = cluster_from(
        LIST(conf),
        LIST("QOS=q Flags=NoDecay,DenyOnLimit MaxWall=90 GrpTRES=mem=1G,gpu=2; PartitionName=p QOS=q",
             "Account=a Priority=3; Account=b Parent=a Fairshare=parent; User=u Account=a RawUsage=0.1",
             "User=u Account=b DefaultAccount=b MaxJobs=2",
             "ReservationName=r Nodes=g[1-2] CoreCnt=3 StartTime=2025-03-01T08:00 Duration=60",
             "ReservationName=r Flags=DAILY,FLEX", "DownNodes=g[1-2] StartTime=5"),
        NULL);
    cr_assert_str_eq(
        yaml_of(read_back(cluster, NULL)),
        "version: 1\nsource: slurm\nsettings:\n  DefMemPerCPU: 10\n  SchedulerParameters: bf_new_word\n"
        "nodes:\n- {name: 'g[1-2]', CPUs: 16, Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 2, "
        "CoreSpecCount: 1, "
        "Gres: 'gpu:t4:2,shard:8', GpuSockets: '1,0'}\n"
        "partitions:\n- {name: p, Nodes: 'g[1-2]', QOS: q, TRESBillingWeights: mem=0.000244140625}\n"
        "qos:\n- {name: q, Flags: 'DenyOnLimit,NoDecay', GrpTRES: 'mem=1024,gres/gpu=2', MaxWall: "
        "'01:30:00'}\n"
        "accounts:\n- {name: root, RawUsage: 0}\n- {name: a, Priority: 3}\n"
        "- {name: b, Parent: a, Fairshare: parent}\n"
        "- name: a\n  users:\n  - {name: u, RawUsage: 0.1}\n"
        "- name: b\n  users:\n  - {name: u, MaxJobs: 2, DefaultAccount: b}\n"
        "reservations:\n- {name: r, Nodes: 'g[1-2]', CoreCnt: '2,1', StartTime: '2025-03-01T08:00:00Z', "
        "EndTime: '2025-03-01T09:00:00Z', Flags: 'FLEX,DAILY'}\n"
        "outages:\n- {nodes: 'g[1-2]', StartTime: 5, State: DOWN}\n");
}

Test(cluster_writing, an_inferred_cluster_stays_one)
{
    const GpusimTrace *trace = trace_from_text("submit,runtime,gpus,features\n0,10,2,ib\n1,10,2,ib\n");
    const GpusimCluster *cluster = cluster_from(NULL, LIST("PartitionName=DEFAULT MaxTime=5"), trace);
    cr_assert_str_eq(outline_of(replay_loaded(trace, read_back(cluster, trace), "backfill")),
                     outline_of(replay_loaded(trace, cluster, "backfill")));
}
