#include "report/proposal.h"

#include "report/describe.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PHRASES = 5
};

#define GPUS "=(?:\\S*,)?gres/gpu=(\\d+)"

/* Patterns for the new part of a line of "differences". \1 in a phrase is the pattern's first group. */
static const struct {
    const char *pattern, *phrase;
} phrases[] = {
    {"^Load=(\\S+%)", "suppose that the demand is \\1 of today's"},
    {"^Load=([\\d.]+)$", "suppose that the demand is \\1 times today's"},
    {"^MIG=| Gres=\\S*\\dg\\.\\d+gb", "split GPUs into smaller ones"},
    {"^(Shard|MPS)=| Gres=\\S*(shard|mps):", "let several jobs share a GPU"},
    {"^GPUs=(\\S+) .*Speed=(\\S+)", "set the speed of the \\1 GPUs to \\2"},
    {"^Jobs=.* SetTimeLimit=", "have jobs state other time limits"},
    {"^Jobs=.* Set(Partition|QOS|Account)=(\\S+)", "send some jobs to \\2"},
    {"^Jobs=.* Set(GPUs|CPUs|Mem|GPUType|Gres)=", "have some jobs ask for other resources"},
    {"^Jobs=.* Speed=(\\S+)", "set the speed of some jobs to \\1"},
    {"^Jobs=.* Checkpoint=(?!none)|^Checkpoint=(?!none)",
     "have jobs save their work, so that a stop loses less"},
    {"^Jobs=.* SetGPUSpeed=", "set the speed of jobs on each type of GPU"},
    {"^DownNodes=(\\S+)", "take the nodes \\1 out of service"},
    {"^ReservationName=(\\S+)", "set nodes aside for \\1"},
    {"^SchedulerType=sched/backfill", "let a job go early if it delays none that is ahead of it"},
    {"^SchedulerType=sched/builtin", "start jobs strictly in turn, with no overtaking"},
    {"^SchedulerParameters=", "tune how far and how often the scheduler looks ahead"},
    {"^PriorityType=priority/basic", "serve jobs in the order in which they arrive"},
    {"^PriorityFavorSmall=(YES|1|true)", "let small jobs go before large ones"},
    {"^PriorityDecayHalfLife=", "change how long a user's past use counts against them"},
    {"^Preempt(Type|Mode)=(?!OFF|preempt/none)", "let urgent jobs interrupt others"},
    {"^Preempt(Type|Mode)=(OFF|preempt/none)", "let no job interrupt another"},
    {"^AccountingStorageEnforce=", "enforce the limits on users and groups"},
    {"^Suspend(Time|Program)=", "change when idle nodes are switched off"},
    {"^Select(Type|TypeParameters)=| LLN=| Weight=", "change how jobs are placed on nodes"},
    {" MaxTRESPerUser" GPUS, "limit the GPUs that one user may hold to \\1"},
    {" MaxTRESPerAccount" GPUS, "limit the GPUs that one group may hold to \\1"},
    {" MaxTRES(?:PerJob)?" GPUS, "limit the GPUs of one job to \\1"},
    {" GrpTRES" GPUS, "limit the GPUs in use to \\1"},
    {" (MaxTRES|GrpTRES)(PerUser|PerAccount|PerJob)?=(?!\\S*gres/gpu=)",
     "limit the resources that may be held"},
    {" MaxJobs(?:PerUser)?=(\\d+)", "limit a user's running jobs to \\1"},
    {" MaxSubmitJobs(?:PerUser)?=(\\d+)", "limit a user's running and waiting jobs to \\1"},
    {" GrpJobs=(\\d+)", "limit the running jobs to \\1"},
    {" (?:MaxTime|MaxWall\\w*)=UNLIMITED| without (Max|Grp)", "lift a limit"},
    {" (?:MaxTime|MaxWall\\w*)=([1-9]\\d*)-00:00:00", "set the longest time that a job may ask for to \\1 d"},
    {" (?:MaxTime|MaxWall\\w*)=0?(\\d+):00:00", "set the longest time that a job may ask for to \\1 h"},
    {" (?:MaxTime|MaxWall\\w*)=(?!\\d+-00:00:00|\\d+:00:00|U)",
     "change the longest time that a job may ask for"},
    {" DefaultTime=", "change the time limit of jobs that state none"},
    {" Priority(Tier|JobFactor)?=", "change the priority of jobs"},
    {" (Fairshare|Shares)=", "change the share of the cluster that is due"},
    {" OverSubscribe=(YES|FORCE)", "let jobs share processors"},
    {" OverSubscribe=EXCLUSIVE", "give each job whole nodes"},
};

/* Lines that need no phrase, since they only go with another change. */
#define IMPLIED                                                                                        \
    "^(NodeName|AddNodes|RemoveNodes|GresTypes|PriorityType|AccountingStorage\\w*)=|^\\S+ \\(new\\)$|" \
    "^PartitionName=\\S+ Nodes=\\S+ \\("

/* What a phrase applies to, by the beginning of its line. */
static const char *const scopes[][2] = {{"PartitionName=", "in the queue"},
                                        {"QOS=", "in the service class"},
                                        {"Account=", "for the group"},
                                        {"User=", "for the user"}};

static const char *const weights[][2] = {
    {"PriorityWeightFairshare=", "users who have had little of the cluster lately"},
    {"PriorityWeightAge=", "jobs that have waited long"},
    {"PriorityWeightJobSize=", "jobs by their size"},
    {"PriorityWeightQOS=", "jobs by their service class"},
    {"PriorityWeightPartition=", "jobs by their queue"},
};

static void add_phrase(GPtrArray *said, const char *phrase)
{
    if (!g_ptr_array_find_with_equal_func(said, phrase, g_str_equal, NULL))
        g_ptr_array_add(said, (gpointer)phrase);
}

static const char *tell_scope(Page *page, const char *line)
{
    for (gsize i = 0; i < G_N_ELEMENTS(scopes); i++) {
        const char *name = g_str_has_prefix(line, scopes[i][0]) ? line + strlen(scopes[i][0]) : NULL;
        if (name != NULL)
            return page_text(page, " %s \"%.*s\"", scopes[i][1], (int)strcspn(name, " "), name);
    }
    return "";
}

/* Returns whether the line is a weight. One that was not set is 0. */
static gboolean add_weight(GPtrArray *said, Page *page, const char *line)
{
    for (gsize i = 0; i < G_N_ELEMENTS(weights); i++) {
        const char *key = weights[i][0];
        const char *old = strstr(line, page_text(page, "(was %s", key));
        if (!g_str_has_prefix(line, key))
            continue;
        double was = old != NULL ? g_ascii_strtod(strchr(old, '=') + 1, NULL) : 0;
        add_phrase(said, page_text(page, "give %s priority to %s",
                                   g_ascii_strtod(line + strlen(key), NULL) > was ? "more" : "less",
                                   weights[i][1]));
        return TRUE;
    }
    return FALSE;
}

/* A line ends with a remark in brackets, such as "(new)" or "(was MaxTime=60)". Returns whether there is a
 * phrase for it. */
static gboolean add_difference(GPtrArray *said, Page *page, const char *line)
{
    const char *remark = g_strrstr(line, " (");
    if (remark == NULL)
        return FALSE;
    g_autofree char *now = g_strndup(line, (gsize)(remark - line));
    if (g_str_equal(remark, " (removed)")) {
        if (!g_str_has_prefix(line, "NodeName="))
            add_phrase(said, page_text(page, "do without %s", now));
        return TRUE;
    }
    gboolean is_told = g_str_has_prefix(line, "PartitionName=") && g_str_equal(remark, " (new)");
    if (is_told)
        add_phrase(said, "open a new queue");
    is_told |= add_weight(said, page, line);
    for (gsize i = 0; i < G_N_ELEMENTS(phrases); i++) {
        g_autoptr(GRegex) regex = g_regex_new(phrases[i].pattern, G_REGEX_CASELESS, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, now, 0, &match))
            continue;
        g_autofree char *phrase = g_match_info_expand_references(match, phrases[i].phrase, NULL);
        add_phrase(said, page_text(page, "%s%s", phrase, tell_scope(page, line)));
        is_told = TRUE;
    }
    return is_told;
}

static void add_hardware(GPtrArray *said, Page *page, const json_t *scenario, const json_t *baseline)
{
    double nodes = number_at(scenario, "cluster.nodes") - number_at(baseline, "cluster.nodes");
    double gpus = number_at(scenario, "cluster.gpus") - number_at(baseline, "cluster.gpus");
    const char *counts =
        fabs(gpus) > 0
            ? page_text(page, "go from %s to %s", page_count(page, number_at(baseline, "cluster.gpus")),
                        page_counted(page, number_at(scenario, "cluster.gpus"), "GPU"))
            : NULL;
    if (fabs(nodes) > 0)
        add_phrase(said, page_text(page, "%s %s%s%s", nodes > 0 ? "add" : "remove",
                                   page_counted(page, fabs(nodes), "node"), counts != NULL ? ", to " : "",
                                   counts != NULL ? counts : ""));
    else if (counts != NULL)
        add_phrase(said, counts);
}

const char *tell_proposal(Page *page, const json_t *scenario, const json_t *baseline)
{
    g_autoptr(GPtrArray) said = g_ptr_array_new();
    g_autoptr(GPtrArray) differences = texts_at(scenario, "differences");
    add_hardware(said, page, scenario, baseline);
    if (*text_at(scenario, "policy") != '\0' &&
        !g_str_equal(text_at(scenario, "policy"), text_at(baseline, "policy")))
        add_phrase(said, page_text(page, "schedule jobs by the policy %s in place of %s",
                                   text_at(scenario, "policy"), text_at(baseline, "policy")));
    gboolean has_more = FALSE;
    for (guint i = 0; i < differences->len && said->len <= MOST_PHRASES; i++)
        has_more |= !add_difference(said, page, differences->pdata[i]) &&
                    !g_regex_match_simple(IMPLIED, differences->pdata[i], 0, 0);
    if (said->len == 0)
        return differences->len > 0
                   ? page_text(page, "Change the cluster's settings: %s%s.",
                               (const char *)differences->pdata[0], differences->len > 1 ? ", and more" : "")
                   : "Nothing that differs from today's settings.";

    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(said->len, MOST_PHRASES); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", (const char *)said->pdata[i]);
    text->str[0] = g_ascii_toupper(text->str[0]);
    return page_text(page, "%s%s.", text->str, has_more || said->len > MOST_PHRASES ? "; and more" : "");
}
