#include "check/checks.h"

#include "console/anonymize.h"
#include "report/describe.h"
#include "report/json.h"
#include "report/metrics.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *kind, *name, *status, *message, *metric;
    double before, after, noise;
} Check;

static void add_check(json_t *checks, Check check)
{
    g_autofree char *name = g_utf8_make_valid(check.name, -1);
    g_autofree char *message = g_utf8_make_valid(check.message, -1);
    json_array_append_new(checks, json_pack("{ss ss ss ss so so so ss}", "kind", check.kind, "name", name,
                                            "status", check.status, "metric", check.metric, "before",
                                            number_json(check.before), "after", number_json(check.after),
                                            "noise", number_json(check.noise), "message", message));
}

static const char *with_figures(Page *page, const GpusimCheck *check)
{
    json_auto_t *change =
        json_pack("{sf sf}", "before", check->before, "delta", check->after - check->before);
    return page_text(page, "%s goes from %s to %s, %s: %s", check->metric,
                     page_metric(page, check->metric, check->before),
                     page_metric(page, check->metric, check->after), page_change(page, check->metric, change),
                     check->message);
}

void add_checkup(json_t *checks, const GpusimCheckup *checkup)
{
    g_autoptr(Page) page = page_new(FALSE); /* for its figures in words */
    for (const GpusimCheck *const *each = checkup->checks; *each != NULL; each++) {
        const GpusimCheck *check = *each;
        add_check(checks,
                  (Check){check->kind,
                          *check->key != '\0' ? page_group(page, check->key, check->name) : check->name,
                          check->passed ? "passed" : "failed",
                          *check->metric != '\0' ? with_figures(page, check) : check->message, check->metric,
                          check->before, check->after, check->noise});
    }
}

gboolean check_requirement(json_t *checks, const char *text, const GpusimSchedule *schedule, GError **error)
{
    g_autofree char *shown = anonymized(text);
    g_autoptr(GpusimRequirement) requirement = gpusim_requirement_parse(shown, error);
    GpusimFinding finding = {.size = sizeof finding};
    if (requirement == NULL || !gpusim_requirement_test(requirement, schedule, &finding, error))
        return FALSE;
    g_autofree char *group = finding.group;
    g_autoptr(Page) page = page_new(FALSE);
    const char *message = page_text(page, "%s is %s%s%s", finding.metric,
                                    isnan(finding.value) ? "unknown, since no job ran"
                                                         : page_metric(page, finding.metric, finding.value),
                                    *group != '\0' ? " for " : "", group);
    if (finding.shut_out > 0)
        message =
            page_text(page, "%s, but %s never start%s", message,
                      page_counted(page, (double)finding.shut_out, "job"), finding.shut_out == 1 ? "s" : "");
    add_check(checks, (Check){"requirement", shown, finding.holds ? "passed" : "failed", message,
                              finding.metric, NAN, finding.value, NAN});
    return TRUE;
}

void add_error_check(json_t *checks, const char *message)
{
    add_check(checks, (Check){"input", "inputs", "error", message, "", NAN, NAN, NAN});
}

gsize count_checks(const json_t *checks, const char *status, const char *kind)
{
    gsize count = 0;
    for (gsize i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        count += strcmp(text_at(check, "status"), status) == 0 &&
                 (kind == NULL || strcmp(text_at(check, "kind"), kind) == 0);
    }
    return count;
}
