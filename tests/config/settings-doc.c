/* docs/settings.md is made from the parser's tables. GPUSIM_UPDATE_DOCS=1 makes this test write it. */
#include "config/keys/keys.h"
#include "tests/support/files.h"

static const char introduction[] =
    "# Settings\n\n"
    "Every setting of Slurm or Maui that affects scheduling, and what a replay does with it. "
    "[Clusters](clusters.md) "
    "says\n"
    "how to give them. One that is ignored is named in a warning, unless its value changes nothing. Other "
    "valid\n"
    "keys are passed over. `SchedulerType`, `SchedulerParameters` and preemption belong to the `slurm` "
    "policy;\n"
    "the rest holds under every policy.\n\n"
    "This page is made from the parser's tables in `libsim/config/keys/`. After changing them, run\n"
    "`GPUSIM_UPDATE_DOCS=1 build/tests/gpusim-tests --filter 'settings_doc/*'`.\n\n"
    "| Setting | Where | Support | Remark |\n"
    "|---|---|---|---|\n";

static const struct {
    Scope scope;
    const char *name;
} places[] = {
    {SCOPE_GLOBAL, "global"},
    {SCOPE_NODE, "node"},
    {SCOPE_PARTITION, "partition"},
    {SCOPE_NODE_SET, "`NodeSet`"},
    {SCOPE_GRES, "gres.conf"},
    {SCOPE_QOS, "QOS"},
    {SCOPE_ASSOCIATION, "association"},
    {SCOPE_RESERVATION, "reservation"},
    {SCOPE_DOWN_NODES, "`DownNodes`"},
    {SCOPE_TOPOLOGY, "`TopologyName`"},
    {SCOPE_SWITCH, "`SwitchName`"},
    {SCOPE_BLOCK, "`BlockName`"},
    {SCOPE_MAUI, "maui.cfg"},
    {SCOPE_CREDENTIAL, "`USERCFG` and the like"},
    {SCOPE_STANDING, "`SRCFG`"},
    {SCOPE_SCHEDULER_WORD, "`SchedulerParameters`"},
    {SCOPE_CONTROLLER_WORD, "`SlurmctldParameters`"},
    {SCOPE_GRES_FLAG, "gres.conf `Flags`"},
    {SCOPE_PRIORITY_FLAG, "`PriorityFlags`"},
    {SCOPE_PREEMPT_MODE, "`PreemptMode`"},
    {SCOPE_PREEMPT_WORD, "`PreemptParameters`"},
    {SCOPE_ENFORCE_WORD, "`AccountingStorageEnforce`"},
    {SCOPE_TOPOLOGY_WORD, "`TopologyParam`"},
    {SCOPE_QOS_FLAG, "QOS `Flags`"},
    {SCOPE_RESERVATION_FLAG, "reservation `Flags`"},
};

static void append_row(GString *page, const Key *key)
{
    static const char *const support[] = {[SUPPORT_MODELLED] = "modelled",
                                          [SUPPORT_APPROXIMATED] = "approximated",
                                          [SUPPORT_IGNORED] = "ignored",
                                          [SUPPORT_CHECKED] = "checked"};
    const char *separator = "";
    g_string_append_printf(page, "| `%s` | ", key->name);
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
        if (key->scopes & places[i].scope) {
            g_string_append_printf(page, "%s%s", separator, places[i].name);
            separator = ", ";
        }
    cr_assert_str_not_empty(separator, "%s stands in a place that has no name", key->name);
    g_string_append_printf(page, " | %s | %s. |\n", support[key->support], key->remark);
}

Test(settings_doc, lists_what_the_parser_knows)
{
    const char *path = source_path("docs/settings.md");
    g_autoptr(GString) page = g_string_new(introduction);
    for (guint i = 0; key_at(i) != NULL; i++)
        append_row(page, key_at(i));
    if (g_getenv("GPUSIM_UPDATE_DOCS") != NULL)
        cr_assert(g_file_set_contents(path, page->str, -1, NULL));
    cr_assert(g_str_equal(file_text(path), page->str),
              "docs/settings.md is stale; run this test with GPUSIM_UPDATE_DOCS=1");
}

Test(settings_doc, no_key_is_hidden_by_another_or_called_irrelevant)
{
    for (guint i = 0; key_at(i) != NULL; i++)
        for (gsize place = 0; place < G_N_ELEMENTS(places); place++) {
            const Key *key = key_at(i);
            Scope scope = key->scopes & places[place].scope;
            cr_assert(scope == 0 ||
                          (key_find(scope, key->name) == key && !key_is_irrelevant(scope, key->name)),
                      "%s", key->name);
        }
}
