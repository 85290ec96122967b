#include "report/fit.h"

#include "console/terminal.h"
#include "report/json.h"
#include "report/metrics.h"

#include <math.h>

json_t *fit_json(const GpusimValidation *fit)
{
    if (fit == NULL)
        return json_null();
    json_t *object = json_pack("{ss}", "verdict", gpusim_validation_get_verdict(fit));
    const char *metric = NULL;
    for (guint i = 0; (metric = gpusim_validation_metric_name(i)) != NULL; i++)
        if (g_str_has_prefix(metric, "recorded.") || g_str_has_prefix(metric, "simulated.") ||
            g_str_equal(metric, "error.replay"))
            add_metric_json(object, metric, gpusim_validation_get(fit, metric));
    return object;
}

const char *page_error(Page *page, double error)
{
    return isnan(error) ? "-" : page_share(page, error);
}

static const char *wait_at(Page *page, const json_t *fit, const char *path)
{
    return page_duration(page, number_at(fit, path));
}

void put_fit(Page *page, const json_t *fit)
{
    if (json_is_object(fit))
        page_fact(page, "Fit", "%s: mean wait %s recorded and %s replayed, p90 %s and %s; error over time %s",
                  text_at(fit, "verdict"), wait_at(page, fit, "recorded.mean"),
                  wait_at(page, fit, "simulated.mean"), wait_at(page, fit, "recorded.p90"),
                  wait_at(page, fit, "simulated.p90"), page_error(page, number_at(fit, "error.replay")));
}

static gboolean is_poor(const json_t *fit)
{
    return g_str_equal(text_at(fit, "verdict"), "poor");
}

static const char *tell_poor_fit(Page *page, const json_t *fit)
{
    return page_text(page,
                     "The replay does not match the record: its mean wait is %s, and the real one was %s. "
                     "The error over time is %s. gpusim validate looks for the cause, and gpusim calibrate "
                     "fits the model to the record.",
                     wait_at(page, fit, "simulated.mean"), wait_at(page, fit, "recorded.mean"),
                     page_error(page, number_at(fit, "error.replay")));
}

void put_poor_fit(Page *page, const json_t *fit)
{
    if (is_poor(fit))
        page_alert(page, tell_poor_fit(page, fit));
}

void warn_of_poor_fit(const json_t *fit)
{
    g_autoptr(Page) words = page_new(FALSE);
    if (is_poor(fit))
        say_that("warning", "%s", tell_poor_fit(words, fit));
}
