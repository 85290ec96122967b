/* What a listing of the queue says of a pending job, held against the replay. */
#include "base/sized.h"
#include "base/words.h"
#include "model/schedule.h"

enum {
    LONGEST_PASS_DELAY_S = 120 /* by then Slurm's main and backfill passes have both seen a job that fits */
};

#define ENFORCED                                                                                \
    ". With a slurm.conf, limits also need AccountingStorageEnforce=limits, and those on GPUs " \
    "AccountingStorageTRES=gres/gpu"

/* The first row that matches the beginning of Slurm's reason holds. */
static const struct {
    const char *pattern, *cause;
} causes[] = {
    {"QOSMax.*PerUser", "a QOS's MaxTRESPerUser or MaxJobsPerUser; sacctmgr -P show qos lists them" ENFORCED},
    {"(QOS)?Max.*PerAcc",
     "a QOS's MaxTRESPerAccount or MaxJobsPerAccount; sacctmgr -P show qos lists them" ENFORCED},
    {"QOSGrp", "a QOS's GrpTRES, GrpJobs, GrpTRESMins, GrpTRESRunMins or GrpWall; sacctmgr -P show qos lists "
               "them" ENFORCED},
    {"QOSNotAllowed|InvalidQOS",
     "the partition's AllowQos or DenyQos, or the QOS that the association may use"},
    {"QOS", "a QOS's MaxWall, MaxTRES, MinTRES or another limit; sacctmgr -P show qos lists them" ENFORCED},
    {"AssocGrp", "an account's or user's GrpTRES, GrpJobs, GrpTRESMins, GrpTRESRunMins or GrpWall; sacctmgr "
                 "-P show assoc tree lists them" ENFORCED},
    {"Assoc", "an association's MaxJobs, MaxWall, MaxTRES or another limit; sacctmgr -P show assoc tree "
              "lists them" ENFORCED},
    {"AccountNotAllowed|InvalidAccount",
     "the partition's AllowAccounts or DenyAccounts, or an association that is gone"},
    {"MaxMemPer", "MaxMemPerNode or MaxMemPerCPU"},
    {"PartitionTime", "the partition's MaxTime; scontrol show partition lists it"},
    {"PartitionNode", "the partition's MaxNodes or MinNodes, or nodes that are down"},
    {"Partition(Down|Inactive)", "the partition's State; scontrol show partition lists it"},
    {"Partition",
     "the partition's limits, such as MaxCPUsPerNode or MaxMemPerNode; scontrol show partition lists them"},
    {"ReqNodeNotAvail|Nodes required|NodeDown", "nodes that are down or drained, which --set DownNodes=LIST "
                                                "gives (sinfo -R lists them), or a reservation, which "
                                                "scontrol show reservation gives"},
    {"Reserv", "its reservation, which scontrol show reservation gives"},
    {"Licen",
     "the count in Licenses=, or licences in use outside this cluster; scontrol show licenses lists them"},
    {"JobArrayTaskLimit", "its array's throttle, the %N of --array, which scontrol show job lists"},
    {"BadConstraints", "the Features of the nodes, against a --constraint that the listing may not show"},
    {"Priority",
     "jobs ahead of it that the listing hides (PrivateData, or squeue without -a), or a backfill pass that "
     "does not "
     "reach it: SchedulerType, and bf_max_job_test, bf_max_job_user and bf_window in SchedulerParameters"},
    {"Resources",
     "jobs that hold or need more than the listing shows (DefMemPerCPU, DefMemPerNode, DefCpuPerGPU, "
     "SelectTypeParameters, OverSubscribe=EXCLUSIVE, Cores in gres.conf), jobs that it hides (PrivateData), "
     "drained "
     "nodes (--set DownNodes=LIST) or a reservation (scontrol show reservation)"},
    {"None$", "nothing in the settings: Slurm had not looked at the job yet"},
    {"", "a limit (sacctmgr -P show qos and assoc), a reservation (scontrol show reservation), drained nodes "
         "(--set "
         "DownNodes=LIST), or defaults such as DefMemPerCPU and DefCpuPerGPU"},
};

static const char *cause_of(const char *reason)
{
    gsize row = 0;
    while (!g_regex_match_simple(causes[row].pattern, reason, G_REGEX_CASELESS, G_REGEX_MATCH_ANCHORED))
        row++;
    return causes[row].cause;
}

static const Job *find_pending(const GpusimTrace *trace, const char *id)
{
    for (guint i = 0; trace->is_queue && i < trace->jobs->len; i++)
        if (trace_job(trace, i)->fate == FATE_PENDING && strcmp(trace_job(trace, i)->id, id) == 0)
            return trace_job(trace, i);
    return NULL;
}

gboolean gpusim_schedule_get_listed(const GpusimSchedule *schedule, const GpusimRun *run,
                                    GpusimListed *listed)
{
    const Job *job = find_pending(schedule->trace, run->job_id);
    if (job == NULL)
        return FALSE;
    const char *reason = trace_text(schedule->trace, job->listed_reason);
    gint64 now = schedule->trace->window_start;
    gboolean only_awaits_pass = TRUE;
    gboolean has_same_reason = FALSE;
    for (guint i = 0; i < schedule->waits->len; i++) {
        const Wait *wait = &g_array_index(schedule->waits, Wait, i);
        only_awaits_pass &= wait->to <= now || is_one_of(wait->reason, "None|Priority");
        has_same_reason |= same_word(wait->reason, reason);
    }
    GpusimListed whole = {.size = sizeof whole, .reason = reason, .cause = ""};
    whole.starts_at_once =
        run->start != GPUSIM_NO_TIME && run->start - LONGEST_PASS_DELAY_S <= now && only_awaits_pass;
    gboolean follows_from_queue = is_one_of(reason, "|None|Priority|Resources") ||
                                  job->eligible == GPUSIM_NO_TIME || starts_with_word(reason, "Begin") ||
                                  starts_with_word(reason, "Depend");
    if (whole.starts_at_once || (!follows_from_queue && !has_same_reason && run->start != GPUSIM_NO_TIME))
        whole.cause = cause_of(reason);
    sized_copy(listed, &whole);
    return TRUE;
}
