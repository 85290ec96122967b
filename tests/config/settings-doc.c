/* docs/settings.md is made from the parser's tables. GPUSIM_UPDATE_DOCS=1 makes this test write it. */
#include "config/keys/keys.h"
#include "tests/support/files.h"

static const char introduction[] =
    "# Settings\n\n"
    "Does a replay follow your setting? These are all the keys of Slurm and Maui that affect scheduling.\n"
    "[Clusters](clusters.md) says how to give them. Other valid keys are passed over.\n\n"
    "- An *ignored* key is named in a warning, unless its value changes nothing.\n"
    "- A *checked* key changes no replay, but [`check`](check.md) fails a value that Slurm refuses.\n"
    "- `SchedulerType`, `SchedulerParameters` and preemption need the `slurm` policy.\n\n"
    "<!-- Made from libsim/config/keys/ by tests/config/settings-doc.c. -->\n";

typedef struct {
    Scope scopes;
    const char *name;
} Section;

static const Section sections[] = {
    {SCOPE_GLOBAL, "slurm.conf"},
    {SCOPE_SCHEDULER_WORD, "SchedulerParameters"},
    {SCOPE_CONTROLLER_WORD, "SlurmctldParameters"},
    {SCOPE_PRIORITY_FLAG, "PriorityFlags"},
    {SCOPE_PREEMPT_MODE, "PreemptMode"},
    {SCOPE_PREEMPT_WORD, "PreemptParameters"},
    {SCOPE_ENFORCE_WORD, "AccountingStorageEnforce"},
    {SCOPE_TOPOLOGY_WORD, "TopologyParam"},
    {SCOPE_NODE, "Nodes"},
    {SCOPE_PARTITION, "Partitions"},
    {SCOPE_NODE_SET, "NodeSet"},
    {SCOPE_GRES, "gres.conf"},
    {SCOPE_GRES_FLAG, "Flags in gres.conf"},
    {SCOPE_TOPOLOGY, "TopologyName"},
    {SCOPE_SWITCH, "SwitchName"},
    {SCOPE_BLOCK, "BlockName"},
    {SCOPE_QOS | SCOPE_ASSOCIATION, "QOS and associations"},
    {SCOPE_ASSOCIATION, "Associations"},
    {SCOPE_QOS, "QOS"},
    {SCOPE_QOS_FLAG, "QOS flags"},
    {SCOPE_RESERVATION, "Reservations"},
    {SCOPE_RESERVATION_FLAG, "Reservation flags"},
    {SCOPE_DOWN_NODES, "DownNodes"},
    {SCOPE_GLOBAL | SCOPE_MAUI, "maui.cfg"},
    {SCOPE_CREDENTIAL, "USERCFG and the like"},
    {SCOPE_STANDING, "SRCFG"},
};

/* The section for just the key's scopes, or else the first for some of them. */
static const Section *section_of(const Key *key)
{
    const Section *first = NULL;
    for (const Section *section = sections; section < sections + G_N_ELEMENTS(sections); section++) {
        if (section->scopes == key->scopes)
            return section;
        if (first == NULL && (section->scopes & key->scopes) == section->scopes)
            first = section;
    }
    cr_assert_not_null(first, "%s stands in a place that has no section", key->name);
    return first;
}

static gboolean share_a_row(const Key *key, const Key *other)
{
    return key->scopes == other->scopes && key->support == other->support &&
           g_str_equal(key->remark, other->remark);
}

static gboolean begins_a_row(guint index)
{
    for (guint i = 0; i < index; i++)
        if (share_a_row(key_at(i), key_at(index)))
            return FALSE;
    return TRUE;
}

static void append_row(GString *page, guint index)
{
    static const char *const support[] = {[SUPPORT_MODELLED] = "modelled",
                                          [SUPPORT_APPROXIMATED] = "approximated",
                                          [SUPPORT_IGNORED] = "ignored",
                                          [SUPPORT_CHECKED] = "checked"};
    const Key *key = key_at(index);
    for (guint i = index; key_at(i) != NULL; i++)
        if (share_a_row(key, key_at(i)))
            g_string_append_printf(page, "%s`%s`", i == index ? "| " : ", ", key_at(i)->name);

    Scope others = key->scopes & ~section_of(key)->scopes, unnamed = others;
    for (const Section *section = sections; section < sections + G_N_ELEMENTS(sections); section++)
        if ((section->scopes & unnamed) == section->scopes) {
            g_string_append_printf(page, "%s%s", unnamed == others ? " (also " : ", ", section->name);
            unnamed &= ~section->scopes;
        }
    cr_assert_eq(unnamed, 0, "%s stands in a place that has no section", key->name);
    g_string_append_printf(page, "%s | %s | %s. |\n", others != 0 ? ")" : "", support[key->support],
                           key->remark);
}

static void append_section(GString *page, const Section *section)
{
    gboolean is_empty = TRUE;
    for (guint i = 0; key_at(i) != NULL; i++)
        if (section_of(key_at(i)) == section && begins_a_row(i)) {
            if (is_empty)
                g_string_append_printf(page, "\n## %s\n\n| Setting | Support | Remark |\n|---|---|---|\n",
                                       section->name);
            is_empty = FALSE;
            append_row(page, i);
        }
}

Test(settings_doc, lists_what_the_parser_knows)
{
    const char *path = source_path("docs/settings.md");
    g_autoptr(GString) page = g_string_new(introduction);
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        append_section(page, &sections[i]);
    if (g_getenv("GPUSIM_UPDATE_DOCS") != NULL)
        cr_assert(g_file_set_contents(path, page->str, -1, NULL));
    cr_assert(g_str_equal(file_text(path), page->str),
              "docs/settings.md is stale; run this test with GPUSIM_UPDATE_DOCS=1");
}

Test(settings_doc, no_key_is_hidden_by_another_or_called_irrelevant)
{
    for (guint i = 0; key_at(i) != NULL; i++)
        for (guint bit = 0; key_at(i)->scopes >> bit != 0; bit++) {
            const Key *key = key_at(i);
            Scope scope = key->scopes & (1u << bit);
            cr_assert(scope == 0 ||
                          (key_find(scope, key->name) == key && !key_is_irrelevant(scope, key->name)),
                      "%s", key->name);
        }
}
