/* gpusim policies: the built-in policies and their options. */
#include "command.h"
#include "report/json.h"
#include "report/page.h"

static char *describe_option(const GpusimOption *option)
{
    return g_strdup_printf("%s=%s: %s (default: %s)", option->name,
                           option->choices != NULL ? option->choices
                           : option->whole         ? "N"
                                                   : "F",
                           option->help, option->fallback);
}

static void print_page(Format format)
{
    g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++) {
        g_autofree char *title = g_strdup_printf("%s: %s", (*kind)->name, (*kind)->summary);
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        for (const GpusimOption *const *option = (*kind)->options; option != NULL && *option != NULL;
             option++)
            g_ptr_array_add(lines, describe_option(*option));
        if (lines->len == 0)
            g_ptr_array_add(lines, g_strdup("no options"));
        page_list(page, title, (const char *const *)lines->pdata, lines->len);
    }
    page_paragraph(page, "Each option follows a colon, as in --policy oversubscribe:jobs-per-gpu=3:busy=0.7");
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
