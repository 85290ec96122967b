/* Aliases for names, alone and in text. */
#include "tests/engine/timetable.h"

Test(aliases, are_numbered_by_kind_as_first_met_and_never_clash)
{
    g_autoptr(GpusimAliases) aliases = gpusim_aliases_new();
    static const char *const cases[][3] = {
        {"user", "zoe", "user-1"},
        {"user", "user-2", "user-2"},
        {"user", "ann", "user-3"},
        {"account", "ann", "account-1"},
        {"user", "zoe", "user-1"},
        {"job", "", ""},
        {"account", "root", "root"},
        {"user", "root", "root"},
        {"user", "bob", "user-5"},
        {"account", "p200", "account-2"},
        {"partition", "gpu-a100", "gpu-a100"},
        {"partition", "optics", "partition-1"},
        {"reservation", "p200_1", "reservation-1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_text(gpusim_aliases_get(aliases, cases[i][0], cases[i][1]), cases[i][2]);
}

Test(aliases, replace_names_in_text_only_where_names_stand)
{
    g_autoptr(GpusimAliases) aliases = gpusim_aliases_new();
    gpusim_aliases_get(aliases, "user", "slurm");
    gpusim_aliases_get(aliases, "user", "Ann Lee");
    gpusim_aliases_get(aliases, "account", "gpu");
    static const char *const cases[][2] = {
        {"the slurm policy on partition gpu", "the slurm policy on partition gpu"},
        {"not for user Ann Lee in account gpu.", "not for user user-2 in account account-1."},
        {"Users=slurm,-bob AllowAccounts=GPU,new MaxJobsPerUser=4 AllowGroups=ALL",
         "Users=user-1,-user-3 AllowAccounts=account-1,account-2 MaxJobsPerUser=4 AllowGroups=ALL"},
        {"user=*: wait.p90 <= 2h", "user=*: wait.p90 <= 2h"},
        {"user=bob: wait.p90 <= 2h", "user=user-3: wait.p90 <= 2h"},
        {"Jobs=ALL User!=bob Name=\"train*\"; Name=gpu", "Jobs=ALL User!=user-3 Name=\"job-1\"; Name=gpu"},
        {"/home/bob/jobs.csv has gres/gpu=4", "/home/user-3/jobs.csv has gres/gpu=4"},
        {"none has User=bop; did you mean bob?", "none has User=user-4; did you mean user-3?"},
        {"no partition gpv; did you mean gpu?", "no partition gpv; did you mean gpu?"},
        {"each user waits; add Account=", "each user waits; add Account="},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *once = gpusim_aliases_apply(aliases, cases[i][0]);
        g_autofree char *twice = gpusim_aliases_apply(aliases, once);
        expect_text(once, cases[i][1]);
        expect_text(twice, cases[i][1]);
    }
}
