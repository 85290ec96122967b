#include "report/warnings.h"

#include "console/terminal.h"
#include "report/json.h"
#include "report/metrics.h"

#include <string.h>

enum {
    MOST_SHOWN = 3
};

/* Among serious warnings, those about what the user has typed come first. Any other kind follows these. */
static const char *const kinds_in_order[] = {
    "mismatch",   "refused", "unknown-setting", "no-effect", "outside-trace",
    "misleading", "bad-row", "doubtful-input",  "guess",     "not-modelled"};

void add_warnings_json(json_t *document, const GPtrArray *warnings, const GPtrArray *diagnostics)
{
    json_t *array = json_array();
    for (guint i = 0; i < diagnostics->len; i++) {
        const GpusimDiagnostic *diagnostic = diagnostics->pdata[i];
        if (g_ptr_array_find((GPtrArray *)warnings, diagnostic->text, NULL))
            json_array_append_new(
                array, json_pack("{ss ss ss}", "kind", gpusim_diagnostic_get_kind_name(diagnostic), "weight",
                                 gpusim_diagnostic_get_weight_name(diagnostic), "text", diagnostic->text));
    }
    json_object_set_new(document, "warnings",
                        strings_json((const char *const *)warnings->pdata, warnings->len));
    json_object_set_new(document, "diagnostics", array);
}

const json_t *find_diagnostic(const json_t *document, const char *text)
{
    const json_t *diagnostics = json_object_get(document, "diagnostics");
    for (gsize i = 0; i < json_array_size(diagnostics); i++)
        if (g_strcmp0(json_string_value(json_object_get(json_array_get(diagnostics, i), "text")), text) == 0)
            return json_array_get(diagnostics, i);
    return NULL;
}

typedef struct {
    const char *text;
    gsize rank;
} Ranked;

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return (int)((const Ranked *)a)->rank - (int)((const Ranked *)b)->rank;
}

static GArray *rank_serious(const json_t *document, const GPtrArray *warnings)
{
    GArray *serious = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < warnings->len; i++) {
        Ranked ranked = {warnings->pdata[i], 0};
        const json_t *diagnostic = find_diagnostic(document, ranked.text);
        const char *weight = text_at(diagnostic, "weight");
        while (ranked.rank < G_N_ELEMENTS(kinds_in_order) &&
               !g_str_equal(kinds_in_order[ranked.rank], text_at(diagnostic, "kind")))
            ranked.rank++;
        if (!g_str_equal(weight, "detail") && !g_str_equal(weight, "assumption"))
            g_array_append_val(serious, ranked);
    }
    g_array_sort(serious, compare_ranks);
    return serious;
}

/* Several scenarios may have the same warning, each after its name. */
static gboolean say_the_same(gconstpointer a, gconstpointer b)
{
    return strstr(a, ": ") != NULL && g_strcmp0(strstr(a, ": "), strstr(b, ": ")) == 0;
}

static char *count_rest(guint shown, guint rest, guint serious)
{
    const char *ending = rest == 1 ? "" : "s";
    if (rest == 0)
        return NULL;
    if (serious == 0)
        return g_strdup_printf("%u %s warning%s", rest, shown > 0 ? "lesser" : "minor", ending);
    return serious == rest ? g_strdup_printf("%u more serious warning%s", rest, ending)
                           : g_strdup_printf("%u more warnings, %u of them serious", rest, serious);
}

GPtrArray *pick_gravest(const json_t *document, char **rest)
{
    g_autoptr(GPtrArray) warnings = texts_at(document, "warnings");
    g_autoptr(GArray) serious = rank_serious(document, warnings);
    GPtrArray *picked = g_ptr_array_new();
    for (guint i = 0; i < serious->len && picked->len < MOST_SHOWN; i++) {
        const char *text = g_array_index(serious, Ranked, i).text;
        if (!g_ptr_array_find_with_equal_func(picked, text, say_the_same, NULL))
            g_ptr_array_add(picked, (gpointer)text);
    }
    *rest = count_rest(picked->len, warnings->len - picked->len, serious->len - picked->len);
    return picked;
}

void say_gravest(const json_t *document, Format format)
{
    gboolean says_all = (format == FORMAT_JSON || format == FORMAT_CSV) && !is_terminal(stderr);
    g_autofree char *rest = NULL;
    g_autoptr(GPtrArray) warnings = says_all ? texts_at(document, "warnings") : pick_gravest(document, &rest);
    say_warnings(warnings);
    if (rest != NULL)
        say_that("not shown", "%s; --format json lists all.", rest);
}
