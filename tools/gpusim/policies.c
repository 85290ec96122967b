/* gpusim policies: the built-in policies and their options. */
#include "command.h"
#include "report/json.h"
#include "report/page.h"

static void describe_option(Page *page, const GpusimOption *option)
{
    const char *form = option->whole ? "N" : "F";
    const char *title = page_text(page, "%s=%s (default: %s)", option->name,
                                  option->choices != NULL ? option->choices : form, option->fallback);
    page_list(page, title, &option->help, 1);
}

/* Adds to `options` those of the policy's that are new, so that one which several take is described once. */
static void describe_policy(Page *page, const GpusimPolicyClass *kind, GPtrArray *options)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const GpusimOption *const *option = kind->options; option != NULL && *option != NULL; option++) {
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "Options: ", (*option)->name);
        if (!g_ptr_array_find(options, *option, NULL))
            g_ptr_array_add(options, (gpointer)*option);
    }
    page_list(page, kind->name, (const char *const[]){kind->summary, names->str}, names->len > 0 ? 2 : 1);
}

static void print_page(Format format)
{
    g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++)
        describe_policy(page, *kind, options);
    page_paragraph(page, "Each option follows a colon, as in --policy oversubscribe:jobs-per-gpu=3:busy=0.7");
    for (guint i = 0; i < options->len; i++)
        describe_option(page, g_ptr_array_index(options, i));
    page_print(page);
}

static gboolean list_policies(const Options *options, G_GNUC_UNUSED GError **error)
{
    json_auto_t *policies = json_array();
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++) {
        json_t *own = json_array();
        for (const GpusimOption *const *option = (*kind)->options; option != NULL && *option != NULL;
             option++)
            json_array_append_new(own, json_pack("{ss ss ss}", "name", (*option)->name, "help",
                                                 (*option)->help, "default", (*option)->fallback));
        json_array_append_new(policies, json_pack("{ss ss so}", "name", (*kind)->name, "summary",
                                                  (*kind)->summary, "options", own));
    }
    json_auto_t *document = json_pack("{si sO}", "schema", SCHEMA, "policies", policies);
    if (options->format == FORMAT_JSON)
        print_json(document);
    else if (options->format == FORMAT_CSV)
        print_json_as_csv(policies);
    else
        print_page(options->format);
    return TRUE;
}

const Command policies_command = {
    .name = "policies",
    .summary = "List the policies and their options.",
    .examples = "Example:\n  gpusim policies --format json\n",
    .takes = TAKES_FORMAT,
    .run = list_policies,
};
