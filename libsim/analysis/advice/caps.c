/* Remedies that set or raise limits on what may be in use at once. */
#include "analysis/advice/remedies.h"

#include "base/words.h"

#include <math.h>

enum {
    MOST_CAPS_RAISED = 4
};

/* A cap for everyone in the heaviest user's QOS or, where that would shut out others' large jobs, for that
 * user alone. */
void cap_users(const Scene *scene)
{
    static const double parts_of_peak[] = {0.875, 0.75, 0.5, 0.25};
    const HeavyUser *heavy = &scene->profile->heavy;
    const char *tres = heavy->wants_gpus ? "gres/gpu" : "cpu";
    const char *unit = heavy->wants_gpus ? "GPU" : "CPU";
    gint64 last = heavy->peak;
    for (gsize i = 0; i < G_N_ELEMENTS(parts_of_peak) && *heavy->user != '\0'; i++) {
        gint64 cap = MAX((gint64)(parts_of_peak[i] * (double)heavy->peak), MAX(1, heavy->largest_job));
        gboolean is_for_all = cap >= heavy->largest_job_in_qos && is_plain_name(heavy->qos);
        if (cap >= last || (!is_for_all && !is_plain_name(heavy->user)))
            continue;
        last = cap;
        Proposal *proposal =
            propose(scene, "cap %s%s at %" G_GINT64_FORMAT " %s%s", is_for_all ? "each user" : "the user ",
                    is_for_all ? "" : heavy->user, cap, unit, plural(cap));
        need_limits(scene, proposal, tres);
        add_line(proposal,
                 is_for_all ? "QOS=%s MaxTRESPerUser=%s=%" G_GINT64_FORMAT
                            : "User=%s GrpTRES=%s=%" G_GINT64_FORMAT,
                 is_for_all ? heavy->qos : heavy->user, tres, cap);
    }
}

static const char *key_of(const Limit *limit)
{
    static const char *const keys[LIMIT_KIND_COUNT] = {[LIMIT_USER_JOBS] = "MaxJobsPerUser",
                                                       [LIMIT_ACCOUNT_JOBS] = "MaxJobsPerAccount",
                                                       [LIMIT_USER_TRES] = "MaxTRESPerUser",
                                                       [LIMIT_ACCOUNT_TRES] = "MaxTRESPerAccount"};
    return limit->value > 0 ? keys[limit->kind] : NULL; /* 0 is a ban */
}

static void raise_caps_of(const Scene *scene, const Qos *qos, double factor)
{
    Proposal *proposal = NULL;
    for (guint i = 0; i < qos->limits->len && is_plain_name(qos->name); i++) {
        const Limit *limit = &g_array_index(qos->limits, Limit, i);
        if (key_of(limit) == NULL)
            continue;
        if (proposal == NULL)
            proposal = propose(scene, "raise the caps of the QOS %s", qos->name);
        add_line(proposal, "QOS=%s %s=%s%s%.0f", qos->name, key_of(limit), limit->tres,
                 *limit->tres != '\0' ? "=" : "", ceil(factor * limit->value));
    }
}

/* The heaviest user's QOS comes first, since it is the likeliest to bind. */
void raise_caps(const Scene *scene)
{
    const Accounting *accounting = &scene->cluster->accounting;
    int first = accounting_find_qos(accounting, scene->profile->heavy.qos);
    guint most = scene->proposals->len + MOST_CAPS_RAISED;
    if (first >= 0) {
        raise_caps_of(scene, &g_array_index(accounting->qos, Qos, first), 2);
        raise_caps_of(scene, &g_array_index(accounting->qos, Qos, first), 4);
    }
    for (int i = 0; i < (int)accounting->qos->len && scene->proposals->len < most; i++)
        if (i != first)
            raise_caps_of(scene, &g_array_index(accounting->qos, Qos, i), 2);
}

static gint64 count_gpus_of_type(const GpusimCluster *cluster, Name type)
{
    gint64 count = 0;
    for (guint i = 0; i < cluster->node_count; i++)
        count += cluster->nodes[i].down ? 0 : node_count_gpus(&cluster->nodes[i], type);
    return count;
}

/* A job that waits for a GPU type that is all taken blocks those behind it. One that waits at a limit does
 * not, so a limit of as many as there are costs nothing and lets the jobs for other types pass. */
void cap_gpu_types(const Scene *scene)
{
    const Profile *profile = scene->profile;
    g_autoptr(GString) tracked = g_string_new("gres/gpu");
    g_autoptr(GString) caps = g_string_new(NULL);
    for (Name type = 1; type < profile->type_count; type++) {
        const char *name = names_text(scene->cluster->gpu_types, type);
        if (profile->type_waited_s[type] == 0 || !is_plain_name(name))
            continue;
        g_string_append_printf(tracked, ",gres/gpu:%s", name);
        g_string_append_printf(caps, ",gres/gpu:%s=%" G_GINT64_FORMAT, name,
                               count_gpus_of_type(scene->cluster, type));
    }
    if (caps->len == 0)
        return;
    gboolean by_qos = profile->only_qos != NULL && is_plain_name(profile->only_qos);
    Proposal *proposal = propose(
        scene, "cap each GPU type at as many as there are, so that jobs waiting for one block no others");
    need_limits(scene, proposal, tracked->str);
    add_line(proposal, "%s=%s GrpTRES=%s", by_qos ? "QOS" : "Account", by_qos ? profile->only_qos : "root",
             caps->str + 1);
}
