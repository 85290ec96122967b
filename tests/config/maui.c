/* Reading maui.cfg. */
#include "model/cluster.h"
#include "tests/support/replay.h"

#define NODES "n1 np=8 gpus=2 big\nn2 np=8\nn10 np=4\n"

static const GpusimCluster *with_cfg(const char *cfg, const char *change)
{
    return cluster_from(LIST(temp_file("nodes", NODES), temp_file("site.cfg", cfg)), LIST(change), NULL);
}

static const char *yaml_of(const GpusimCluster *cluster)
{
    return keep(gpusim_cluster_to_yaml(cluster), g_free);
}

static const char *refusal_of(const char *cfg)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(
        gpusim_cluster_load(LIST(temp_file("nodes", NODES), temp_file("maui.cfg", cfg)), NULL, NULL, &error));
    return text_of("%s", error->message);
}

Test(maui_cfg, lines_add_up_and_may_be_continued_included_or_changed)
{
    temp_file("more.cfg", "USERCFG[ann] MAXJOB=2,4\n");
    const GpusimCluster *cluster =
        with_cfg("SERVERHOST head # ours\r\nfsinterval\t1:00:00:00\nFSWEIGHT[0] 3\n#INCLUDE more.cfg\n"
                 "USERCFG[ann] PRIORITY=-5 \\\n  FSTARGET=20+\n"
                 "CLASSCFG[q] MAXPROC[USER:bo]=8 MAXNODEPERUSER=2\n",
                 "FSUSERWEIGHT 2; FSDEPTH=99; USERCFG[ann] MAXPROC=6");
    cr_assert(cluster->maui->window_s == 86400 && cluster->maui->windows == 24);
    cr_assert_eq(cluster->maui->share_weights[CREDENTIAL_USER], 6);
    assert_contains(yaml_of(cluster),
                    "- {name: user ann, PRIORITY: -5, FSTARGET: 20+, MAXJOB: '2,4', MAXPROC: 6}\n"
                    "- {name: class q user bo, MAXPROC: 8}\n- {name: class q user DEFAULT, MAXNODE: 2}\n");
}

Test(maui_cfg, what_has_no_effect_is_named)
{
    const char *warnings = joined(gpusim_cluster_get_warnings(with_cfg(
        "LOGLEVEL 3\nPROCWEIGHT 0\nRESWEIGHT 2\nQOSCFG[hi] PRIORITY=5\nUSERCFG[a] PRIORITY=9 MAXPS=4\n",
        NULL)));
    assert_contains(warnings, "RESWEIGHT in maui.cfg is not modelled");
    assert_contains(warnings, "QOSCFG in");
    assert_contains(warnings, "MAXPS in");
    assert_contains(warnings, "PRIORITY of each user does nothing");
    cr_assert_not(contains(warnings, "LOGLEVEL") || contains(warnings, "PROCWEIGHT"));
}

Test(maui_cfg, tasks_fill_the_hosts_in_order)
{
    const char *yaml = yaml_of(
        with_cfg("SRCFG[a] HOSTLIST=n1,^n2 TASKCOUNT=3 RESOURCES=PROCS:3 PERIOD=INFINITY CLASSLIST=x-,y\n"
                 "SRCFG[b] HOSTLIST=^n1 RESOURCES=PROCS:2 PERIOD=INFINITY USERLIST=u\n"
                 "SRCFG[c] HOSTLIST=n10 DAYS=Mon STARTTIME=8:00:00 ENDTIME=17:00:00\n",
                 NULL));
    assert_contains(yaml, "{name: a, Nodes: 'n[1-2]', CoreCnt: '6,3', StartTime: 0, Classes: 'x,y'}");
    assert_contains(yaml, "{name: b, Nodes: 'n[1,10]', CoreCnt: '2,4', StartTime: 0, Classes: '', Users: u}");
    /* The first Monday was 5 January 1970. */
    assert_contains(yaml, "StartTime: 374400, EndTime: 406800, Flags: WEEKLY");
}

Test(maui_cfg, mistakes_are_refused_with_their_line)
{
    assert_contains(refusal_of("\nFSDECAY 2\n"), "maui.cfg:2: FSDECAY");
    assert_contains(refusal_of("FSINTERVAL 99999999999:00:00:00\n"), "FSINTERVAL: cannot read");
    assert_contains(refusal_of("USERCFG[a] MAXJOB=4,2\n"), "a higher hard one");
    assert_contains(refusal_of("USERCFG[a MAXJOB=4\n"), "no closing bracket");
    assert_contains(refusal_of("SRCFG[a] HOSTLIST=n[\n"), "regular expressions");
    assert_contains(refusal_of("SRCFG[a] HOSTLIST=n1 STARTTIME=20:00:00 ENDTIME=6:00:00\n"),
                    "must end after it starts");
    assert_contains(refusal_of("#INCLUDE maui.cfg\n"), "include itself");
}

Test(maui_cfg, the_example_replays_alike_from_its_yaml)
{
    const GpusimTrace *trace = trace_from_file(source_path("traces/examples/torque/jobs.csv"), NULL);
    const GpusimCluster *cluster = cluster_from(
        LIST(source_path("traces/examples/torque"), source_path("traces/examples/torque/split.cfg")),
        LIST("USERCFG[dee] MAXPROC=12,18"), trace);
    const GpusimCluster *copy = cluster_from(LIST(temp_file("c.yaml", yaml_of(cluster))), NULL, trace);
    cr_assert_str_eq(outline_of(replay_loaded(trace, copy, "maui")),
                     outline_of(replay_loaded(trace, cluster, "maui")));
}

Test(maui_cfg, real_files_are_read)
{
    const char *nodes = "NodeName=compute-[1-2]-[0-13] CPUs=4";
    const GpusimCluster *unsw =
        cluster_from(LIST(reference_path("field-data/pbs/unsw-maui.cfg")), LIST(nodes), NULL);
    cr_assert(unsw->maui->charge == CHARGE_LARGEST_SHARE && unsw->maui->windows == 14);
    /* ^compute-1-[0-13] is a regular expression: a 0, 1 or 3, and anything after it. */
    assert_contains(yaml_of(unsw), "Nodes: 'compute-1-[0-1,3,10-13]'");
    const GpusimCluster *it4i =
        cluster_from(LIST(reference_path("field-data/pbs/it4i-maui.cfg")), LIST(nodes), NULL);
    cr_assert(it4i->cpu_unit == UNIT_NODE && it4i->maui->priority_weights[CREDENTIAL_CLASS] == 864000000);
    cr_assert_not_null(
        cluster_from(LIST(reference_path("field-data/pbs/g0rg0n-maui.cfg")), LIST(nodes), NULL)->maui);
}

Test(maui_cfg, its_names_get_aliases)
{
    g_autoptr(GpusimAliases) aliases = gpusim_aliases_new();
    gpusim_aliases_add_cluster(aliases,
                               with_cfg("GROUPCFG[chem] MAXJOB=1\nCLASSCFG[q] MAXJOB[USER:bo]=1\n", NULL));
    g_autofree char *text = gpusim_aliases_apply(
        aliases, "of group chem, class q user bo; USERCFG[ann] USERCFG[DEFAULT] MAXJOB[USER:bo]=1");
    cr_assert_str_eq(
        text,
        "of group account-1, class q user user-1; USERCFG[user-2] USERCFG[DEFAULT] MAXJOB[USER:user-1]=1");
}
