/* Fitted files: their lines complete the site, and yield to the changes that are tried on it. */
#include "config/load.h"
#include "tests/config/changed.h"
#include "tests/support/program.h"
#include "tests/support/replay.h"

#define BARE "SelectType=select/linear\nNodeName=n[1-4] CPUs=1\nPartitionName=p Nodes=ALL Default=YES\n"
#define CAP "AccountingStorageEnforce=limits; QOS=normal MaxJobsPerUser=1"

static const char jobs[] = "job_id,user,submit,run_time,time_limit,cpus\n"
                           "1,ann,0,100,10,1\n"
                           "2,ann,0,100,10,1\n"
                           "3,bob,0,100,10,1\n";

static const char *fitted_file(const char *name, const char *lines)
{
    return temp_file(
        name, text_of("version: 1\nfitted:\n  - set: %s\n    evidence: Why.\n    share: 21%%\n", lines));
}

static const char *folder_with(const char *conf, const char *lines)
{
    temp_file("site/slurm.conf", conf);
    fitted_file("site/fitted.yaml", lines);
    return temp_path("site");
}

static const GpusimCluster *kept(GpusimCluster *cluster, GError *const *error)
{
    cr_assert_not_null(cluster, "%s", (*error)->message);
    return keep(cluster, (GDestroyNotify)gpusim_cluster_free);
}

static const GpusimCluster *against(const GpusimCluster *base, const char *path, const char *line)
{
    g_autoptr(GError) error = NULL;
    return kept(gpusim_cluster_overlay(base, LIST(path), LIST(line), "--try", trace_from_text(jobs), &error),
                &error);
}

static const char *refusal(const char *const *paths)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(gpusim_cluster_load(paths, NULL, trace_from_text(jobs), &error));
    return text_of("%s", error->message);
}

/* The starts of the three jobs. */
static const char *starts_on(const GpusimCluster *cluster)
{
    const GpusimSchedule *schedule = replay_loaded(trace_from_text(jobs), cluster, "backfill");
    return text_of("%d %d %d", (int)run_of(schedule, "1").start, (int)run_of(schedule, "2").start,
                   (int)run_of(schedule, "3").start);
}

static const GpusimCluster *site_of(const char *const *paths)
{
    return cluster_from(paths, NULL, trace_from_text(jobs));
}

Test(fitted, caps_hold_under_a_bare_slurm_conf_in_any_order_of_files)
{
    static const char *const cases[][2] = {
        {"QOS=normal MaxJobsPerUser=1", "0 100 0"},
        {"QOS=normal MaxTRESPerUser=node=1", "0 100 0"},
        {"Account=root MaxJobs=1", "0 100 0"},
        {"User=ann MaxJobs=1", "0 100 0"},
        {"User=ann GrpTRES=cpu=1", "0 100 0"},
        {"Account=root GrpJobs=2", "0 0 100"},
        {"User=cy MaxJobs=1; Account=none GrpJobs=1; QOS=other GrpJobs=1", "0 0 0"},
    };
    const char *conf = temp_file("slurm.conf", BARE);
    const char *bare_warnings = cluster_warnings(site_of(LIST(conf)));
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *file = fitted_file("f.yaml", text_of("AccountingStorageType=accounting_storage/slurmdbd; "
                                                         "AccountingStorageEnforce=limits; %s",
                                                         cases[i][0]));
        cr_assert_str_eq(starts_on(site_of(LIST(file, conf))), cases[i][1], "%s", cases[i][0]);
        cr_assert_str_eq(cluster_warnings(site_of(LIST(conf, file))), bare_warnings);
    }
}

Test(fitted, lines_belong_to_the_site_and_changes_go_over_them)
{
    const char *folder =
        folder_with(BARE, CAP "; DownNodes=ALL StartTime=50 EndTime=60; PartitionName=p MaxTime=60");
    const GpusimCluster *cluster = cluster_from(LIST(folder), LIST("QOS=normal MaxJobsPerUser=2"), NULL);
    cr_assert_str_eq(starts_on(cluster), "0 0 0");
    cr_assert_not(g_array_index(cluster->outages, Outage, 3).kills);
    cr_assert_not(cluster->partitions[0].has_new_limit);
    cr_assert_eq(cluster_site(cluster)->accounting.qos->len, 1);
    cr_assert_str_eq(starts_on(kept(cluster_without_lines(cluster, NULL), NULL)), "0 100 0");
    cr_assert_eq(against(cluster, NULL, "AddNodes=2 Like=n1")->outages->len, 6);
}

Test(fitted, a_mistake_names_its_file_and_line)
{
    const char *conf = temp_file("slurm.conf", BARE);
    static const char *const cases[][2] = {
        {"fitted:\n- set: QOS=normal MaxJobsPerUsr=1\n", "f.yaml:2: unknown key MaxJobsPerUsr"},
        {"fitted: []\nalternatives:\n- set:\n  - PriorityWeightAg=1\n",
         "f.yaml:4: unknown key PriorityWeightAg"},
        {"fitted:\n- sett: PriorityWeightAge=1\n", "f.yaml:2: expected set, evidence or share"},
        {"fitted:\n- set: DownNodes=n9 EndTime=5\n", "f.yaml:2: node n9 is not defined"},
        {"fitted:\n- set: PartitionName=q MaxTime=5\n", "f.yaml:2: there is no partition q"},
        {"alternatives: []\n", "f.yaml:1: expected a section fitted"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(refusal(LIST(conf, temp_file("f.yaml", cases[i][0]))), cases[i][1]);
}

Test(fitted, lines_may_be_the_whole_cluster_until_a_file_defines_one)
{
    const GpusimCluster *cluster = site_of(LIST(fitted_file(
        "f.yaml",
        "NodeName=a[1-2] CPUs=1; PartitionName=x Nodes=ALL; DownNodes=a1 StartTime=900 EndTime=999")));
    cr_assert(cluster->inferred);
    cr_assert_str_eq(starts_on(cluster), "0 0 100");
    cr_assert_str_eq(starts_on(against(cluster, NULL, "NodeName=a3 CPUs=1")), "0 0 0");
    cr_assert_eq(against(cluster, temp_file("slurm.conf", BARE), NULL)->node_count, 4);
}

Test(fitted, a_folder_has_one_fitted_file_and_a_named_one_goes_first)
{
    const char *folder = folder_with(BARE, CAP);
    temp_file("site/study.yaml", "not: [valid");
    cr_assert_str_eq(starts_on(site_of(LIST(folder))), "0 100 0");
    const char *other =
        fitted_file("site/other.yaml", "AccountingStorageEnforce=limits; Account=root GrpJobs=2");
    assert_contains(refusal(LIST(folder)), text_of("fitted.yaml and %s are both fitted files", other));
    cr_assert_str_eq(starts_on(site_of(LIST(other, folder))), "0 0 100");

    g_autoptr(GError) error = NULL;
    const GpusimCluster *unfitted =
        kept(gpusim_cluster_load_unfitted(LIST(folder), NULL, NULL, &error), &error);
    cr_assert_str_eq(starts_on(unfitted), "0 0 0");
    cr_assert_null(gpusim_file_set_find(gpusim_cluster_get_files(unfitted), other));
    cr_assert_str_eq(starts_on(kept(cluster_refit(unfitted, LIST(CAP), NULL, &error), &error)), "0 100 0");
}

Test(fitted, a_folder_s_main_file_may_be_its_fitted_one)
{
    fitted_file("site/cluster.yaml", "NodeName=a[1-2] CPUs=1; NodeName=a3 CPUs=1; " CAP);
    cr_assert_str_eq(starts_on(site_of(LIST(temp_path("site")))), "0 100 0");
    temp_file("site/fitted.yaml", "version: 1\n");
    assert_contains(refusal(LIST(temp_path("site"))), "are both fitted files");
    temp_file("site/cluster.yaml", "nodes: [{name: a1}]\n");
    assert_contains(refusal(LIST(temp_path("site"))), "expected a section fitted");
}

Test(fitted, a_new_file_wins_where_it_differs_from_the_old_one)
{
    const char *old = BARE "PriorityWeightAge=1\nPriorityWeightQOS=1\nSchedulerParameters=bf_window=60\n";
    const GpusimCluster *site = site_of(
        LIST(folder_with(old, CAP "; PriorityWeightAge=5 PriorityWeightQOS=5 PriorityWeightJobSize=5; "
                                  "SchedulerParameters+=bf_window=90,bf_max_job_test=7")));
    const GpusimCluster *same = against(site, temp_file("copy/slurm.conf", old), NULL);
    cr_assert_str_eq(keep(gpusim_cluster_to_yaml(same), g_free), keep(gpusim_cluster_to_yaml(site), g_free));
    cr_assert_str_eq(starts_on(against(site, temp_path("copy"), NULL)), "0 100 0");

    const char *file =
        temp_file("new/slurm.conf", BARE "PriorityWeightAge=1\nPriorityWeightQOS=2\n"
                                         "PriorityWeightJobSize=3\nSchedulerParameters=bf_window=30\n");
    const GpusimCluster *other = against(against(site, file, NULL), NULL, "PriorityWeightAssoc=1");
    cr_assert_str_eq(cluster_setting(other, "PriorityWeightAge"), "5");
    cr_assert_str_eq(cluster_setting(other, "PriorityWeightQOS"), "2");
    cr_assert_str_eq(cluster_setting(other, "PriorityWeightJobSize"), "3");
    cr_assert_str_eq(cluster_setting(other, "SchedulerParameters"), "bf_max_job_test=7,bf_window=30");
    cr_assert_str_eq(starts_on(other), "0 100 0");
    cr_assert_str_eq(starts_on(against(site, temp_file("qos.txt", "Name|MaxJobsPU\nnormal|2\n"), NULL)),
                     "0 0 0");
}

Test(fitted, an_alternative_is_laid_over_the_best_model_and_under_the_change)
{
    const char *file =
        temp_file("f.yaml", "fitted:\n- set: " CAP "\nalternatives:\n- set: [Account=root GrpJobs=1]\n");
    const GpusimCluster *site = site_of(LIST(temp_file("slurm.conf", BARE), file));
    const GpusimCluster *scenario = against(site, NULL, "Account=root GrpJobs=3");
    g_autoptr(GError) error = NULL;
    cr_assert_eq(cluster_count_alternatives(scenario), 1);
    const GpusimCluster *other = kept(cluster_load_alternative(scenario, 0, NULL, &error), &error);
    cr_assert_str_eq(starts_on(other->baseline), "0 100 200");
    cr_assert_str_eq(starts_on(other), "0 100 0");
    cr_assert_eq(
        cluster_count_alternatives(against(site, fitted_file("g.yaml", "PriorityWeightAge=1"), NULL)), 0);
}

Test(fitted, a_change_may_name_a_user_whose_jobs_lie_outside_the_window)
{
    const char *trace = temp_file("jobs.csv", text_of("%s4,cy,1000,100,10,1\n5,di,9000000,100,10,1\n", jobs));
    const char *conf = temp_file("slurm.conf", BARE);
    static const char *const users[] = {"cy", "di", "ed"};
    for (gsize i = 0; i < G_N_ELEMENTS(users); i++) {
        Outcome outcome = run_gpusim("--trace", trace, "--cluster", conf, "--to", "500", "--set",
                                     text_of("User=%s MaxJobs=8", users[i]));
        cr_assert_eq(outcome.status != 0, i == 2, "%s", outcome.err);
    }
}
