#include "report/validation.h"

#include "report/json.h"

/* Adds the verdict and the metrics to the object, and returns it. */
static json_t *with_figures(json_t *object, const GpusimValidation *validation)
{
    json_object_set_new(object, "verdict", json_string(gpusim_validation_get_verdict(validation)));
    for (guint i = 0; gpusim_validation_metric_name(i) != NULL; i++)
        add_metric_json(object, gpusim_validation_metric_name(i),
                        gpusim_validation_get(validation, gpusim_validation_metric_name(i)));
    return object;
}

static json_t *groups_json(const Findings *findings)
{
    json_t *object = json_object();
    for (guint i = 0; i < findings->keys->len; i++) {
        const GPtrArray *groups = g_ptr_array_index(findings->groups, i);
        json_t *array = json_array();
        for (guint row = 0; row < groups->len; row++) {
            const GpusimValidation *group = g_ptr_array_index(groups, row);
            json_array_append_new(
                array, with_figures(json_pack("{ss}", "name", gpusim_validation_get_name(group)), group));
        }
        json_object_set_new(object, g_ptr_array_index(findings->keys, i), array);
    }
    return object;
}

static json_t *time_json(gint64 time)
{
    return time == GPUSIM_NO_TIME || time == G_MAXINT64 ? json_null() : json_integer(time);
}

static json_t *periods_json(const GpusimValidation *whole)
{
    json_t *array = json_array();
    GpusimPeriod period = {.size = sizeof period};
    for (gsize i = 0; gpusim_validation_get_period(whole, i, &period); i++)
        json_array_append_new(array, json_pack("{so so sI so so}", "from", time_json(period.from), "to",
                                               time_json(period.to), "jobs", (json_int_t)period.jobs,
                                               "recorded", number_json(period.recorded_s), "simulated",
                                               number_json(period.simulated_s)));
    return array;
}

static json_t *causes_json(const GPtrArray *causes)
{
    json_t *array = json_array();
    for (guint i = 0; i < causes->len; i++) {
        const GpusimCause *cause = g_ptr_array_index(causes, i);
        json_array_append_new(array, json_pack("{ss ss ss ss so so so}", "kind", cause->kind, "finding",
                                               cause->finding, "set", cause->change, "command",
                                               cause->command, "share", number_json(cause->share), "from",
                                               time_json(cause->from), "to", time_json(cause->to)));
    }
    return array;
}

json_t *validation_json(const Findings *findings)
{
    const Replay *replay = findings->replay;
    g_autofree char *verdict = gpusim_validation_describe(findings->whole);
    json_t *document = with_figures(json_pack("{si ss ss}", "schema", SCHEMA, "policy",
                                              gpusim_policy_get_spec(replay->policy), "summary",
                                              g_strdelimit(verdict, "\n", ' ')),
                                    findings->whole);
    json_object_set_new(document, "groups", groups_json(findings));
    json_object_set_new(document, "periods", periods_json(findings->whole));
    json_object_set_new(document, "causes", causes_json(findings->causes));
    replay_add_warnings_json(replay, document);
    return document;
}

static void print_document(const Findings *findings)
{
    json_auto_t *document = validation_json(findings);
    print_json(document);
}

static void add_row(json_t *rows, const Findings *findings, const char *key, const GpusimValidation *group)
{
    json_t *row = json_pack("{ss ss ss}", "policy", gpusim_policy_get_spec(findings->replay->policy), "by",
                            key, "group", gpusim_validation_get_name(group));
    json_array_append_new(rows, with_figures(row, group));
}

static void print_rows(const Findings *findings)
{
    json_auto_t *rows = json_array();
    add_row(rows, findings, "all", findings->whole);
    for (guint i = 0; i < findings->keys->len; i++) {
        const GPtrArray *groups = g_ptr_array_index(findings->groups, i);
        for (guint row = 0; row < groups->len; row++)
            add_row(rows, findings, g_ptr_array_index(findings->keys, i), g_ptr_array_index(groups, row));
    }
    print_json_as_csv(rows);
}

void print_validation(const Findings *findings, Format format)
{
    if (format == FORMAT_JSON)
        print_document(findings);
    else if (format == FORMAT_CSV)
        print_rows(findings);
    else
        print_validation_page(findings, format == FORMAT_MARKDOWN);
}
