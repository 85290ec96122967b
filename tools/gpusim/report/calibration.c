#include "report/calibration.h"

#include "console/output.h"
#include "console/terminal.h"
#include "report/fit.h"
#include "report/json.h"
#include "report/metrics.h"
#include "report/warnings.h"

/* The kinds of entry, as a page sums them up. */
static const struct {
    const char *kind, *words;
} kinds[] = {
    {"nodes", "nodes and partitions"},
    {"former-nodes", "nodes that are gone"},
    {"rejected", "time limits of partitions"},
    {"limit", "limits"},
    {"order", "priority"},
    {"backfill", "backfill"},
    {"turnaround", "time between jobs"},
    {"clock", "rules by the clock"},
    {"stop", "stops"},
    {"idle-nodes", "nodes away"},
};

static json_t *match_json(const GpusimCalibration *calibration, gboolean is_fitted)
{
    GpusimMatch match = {.size = sizeof match};
    if (!gpusim_calibration_get_match(calibration, is_fitted, &match))
        return json_null();
    return json_pack(
        "{ss s{so so so} s{so} s{so}}", "verdict", match.verdict, "error", "replay", number_json(match.error),
        "chosen", number_json(match.chosen_error), "held_out", number_json(match.held_out_error), "recorded",
        "mean", number_json(match.recorded_mean_wait_s), "simulated", "mean", number_json(match.mean_wait_s));
}

static json_t *entries_json(const GPtrArray *entries)
{
    json_t *list = json_array();
    for (guint i = 0; i < entries->len; i++) {
        const GpusimCause *entry = entries->pdata[i];
        json_array_append_new(list, json_pack("{ss ss ss so ss}", "kind", entry->kind, "set", entry->change,
                                              "evidence", entry->finding, "share", number_json(entry->share),
                                              "command", entry->command));
    }
    return list;
}

json_t *calibration_json(const GpusimCalibration *calibration, const Inputs *inputs, const char *path)
{
    gboolean budget_hit = FALSE;
    guint tried = gpusim_calibration_count_tried(calibration, &budget_hit);
    g_autofree char *file = is_standard_output(path) ? NULL : g_utf8_make_valid(path, -1);
    json_t *document =
        json_pack("{si ss ss? so so so so so s{sI sb}}", "schema", SCHEMA, "summary",
                  gpusim_calibration_get_summary(calibration), "file", file, "before",
                  match_json(calibration, FALSE), "after", match_json(calibration, TRUE), "entries",
                  entries_json(gpusim_calibration_get_entries(calibration)), "alternatives",
                  entries_json(gpusim_calibration_get_alternatives(calibration)), "notes",
                  strings_json(gpusim_calibration_get_notes(calibration), G_MAXSIZE), "search", "tried",
                  (json_int_t)tried, "budget_hit", budget_hit);
    g_autoptr(GPtrArray) diagnostics = g_ptr_array_new();
    gpusim_diagnostics_merge(diagnostics, gpusim_cluster_get_diagnostics(inputs->cluster));
    gpusim_diagnostics_merge(diagnostics, gpusim_trace_get_diagnostics(inputs->trace));
    add_warnings_json(document, inputs->warnings, diagnostics);
    return document;
}

static void put_row(Page *page, const char *const *cells)
{
    for (; *cells != NULL; cells++)
        page_cell(page, *cells);
}

static void put_match(Page *page, const char *name, const json_t *match)
{
    if (json_is_object(match))
        put_row(page, (const char *[]){name, text_at(match, "verdict"),
                                       page_duration(page, number_at(match, "simulated.mean")),
                                       page_error(page, number_at(match, "error.replay")),
                                       page_error(page, number_at(match, "error.chosen")),
                                       page_error(page, number_at(match, "error.held_out")), NULL});
}

static void put_scores(Page *page, const json_t *document)
{
    page_begin_table(page, 6);
    put_row(page, (const char *[]){"", "match", "mean wait", "error", "on chosen weeks", "on held-out weeks",
                                   NULL});
    put_row(page,
            (const char *[]){"recorded", "", page_duration(page, number_at(document, "before.recorded.mean")),
                             "", "", "", NULL});
    put_match(page, "as it is", json_object_get(document, "before"));
    put_match(page, "calibrated", json_object_get(document, "after"));
    page_end_table(page);
}

static void put_kinds(Page *page, const json_t *entries)
{
    page_begin_table(page, 3);
    put_row(page, (const char *[]){"found", "entries", "share of the waiting", NULL});
    for (gsize row = 0; row < G_N_ELEMENTS(kinds); row++) {
        double count = 0;
        double share = 0;
        for (gsize i = 0; i < json_array_size(entries); i++)
            if (g_str_equal(text_at(json_array_get(entries, i), "kind"), kinds[row].kind)) {
                count++;
                share += number_at(json_array_get(entries, i), "share");
            }
        if (count > 0)
            put_row(page, (const char *[]){kinds[row].words, page_count(page, count),
                                           share > 0 ? page_share(page, MIN(1, share)) : "-", NULL});
    }
    page_end_table(page);
}

static void put_calibration(Page *page, const json_t *document, const GPtrArray *notes)
{
    const json_t *entries = json_object_get(document, "entries");
    page_fact(page, "Result", "%s", text_at(document, "summary"));
    page_fact(page, "File", "%s, with %zu entr%s", text_at(document, "file"), json_array_size(entries),
              json_array_size(entries) == 1 ? "y" : "ies");
    gsize others = json_array_size(json_object_get(document, "alternatives"));
    if (others > 0)
        page_fact(page, "", "and %zu other model%s about as well", others,
                  others == 1 ? " that fits" : "s that fit");
    if (json_is_true(json_object_get(json_object_get(document, "search"), "budget_hit")))
        page_fact(page, "Search",
                  "the budget ran out after %s models; a larger --budget may find a closer one",
                  page_count(page, number_at(document, "search.tried")));
    put_scores(page, document);
    if (json_array_size(entries) > 0)
        put_kinds(page, entries);
    page_list(page, "Notes", (const char *const *)notes->pdata, notes->len);
}

void print_calibration(const json_t *document, Format format)
{
    g_autoptr(GPtrArray) notes = texts_at(document, "notes");
    say_gravest(document, format);
    if (json_is_null(json_object_get(document, "file"))) {
        say_warnings(notes);
    } else if (format == FORMAT_JSON) {
        print_json(document);
    } else if (format == FORMAT_CSV) {
        say_warnings(notes);
        print_json_as_csv(json_object_get(document, "entries"));
    } else {
        g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
        put_calibration(page, document, notes);
        page_print(page);
    }
}
