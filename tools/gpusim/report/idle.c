#include "report/idle.h"

#include "report/json.h"

#include <math.h>
#include <string.h>

const IdleCause idle_causes[] = {
    {"idle.no_demand", "No demand"},
    {"idle.held", "Held for a blocked job"},
    {"idle.limit", "Jobs at a limit"},
    {"idle.stranded", "Stranded: CPUs or memory taken"},
    {"idle.mismatch", "Wrong type or partition"},
    {"idle.unavailable", "Node down or reserved"},
};

static void add_row(Page *page, const IdleCause *cause, const GpusimCensus *const *censuses, guint count)
{
    page_cell(page, cause->title);
    for (guint i = 0; i < count; i++) {
        double hours = gpusim_census_get(censuses[i], cause->figure);
        page_cell(page, isnan(hours) || hours == 0 ? page_count(page, hours)
                        : hours < 0.05             ? "<0.1"
                                                   : page_amount(page, hours));
    }
}

void tabulate_idle(Page *page, const char *const *names, const GpusimCensus *const *censuses, guint count)
{
    gboolean any = FALSE;
    gboolean sampled = FALSE;
    for (guint i = 0; i < count; i++) {
        any |= gpusim_census_get(censuses[i], "idle.total") > 0;
        sampled |= gpusim_census_get(censuses[i], "sampled") > 0;
    }
    if (!any)
        return;
    page_begin_table(page, 1 + count);
    page_cell(page, sampled ? "Idle GPU-hours (causes sampled)" : "Idle GPU-hours");
    for (guint i = 0; i < count; i++)
        page_cell(page, names[i]);
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        add_row(page, &idle_causes[cause], censuses, count);
    add_row(page, &(IdleCause){"idle.total", "In all"}, censuses, count);
    page_end_table(page);
}

static json_t *figures_json(const GpusimCensus *census, const char *prefix)
{
    json_t *object = json_object();
    const char *name = NULL;
    for (guint i = 0; (name = gpusim_census_name(census, i)) != NULL; i++)
        if (g_str_has_prefix(name, prefix))
            json_object_set_new(object, name + strlen(prefix), number_json(gpusim_census_get(census, name)));
    return object;
}

void add_idle_json(json_t *object, const GpusimCensus *census)
{
    json_t *idle = figures_json(census, "idle.");
    json_object_set_new(idle, "sampled", json_boolean(gpusim_census_get(census, "sampled") > 0));
    json_object_set_new(object, "idle_gpu_hours", idle);
    json_object_set_new(object, "pending_job_hours", figures_json(census, "pending."));
}
