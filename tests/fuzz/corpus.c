/* The fuzzer's seeds, and in findings/ every input on which it has found a fault. Under the sanitizers none
 * may show again. */
#include "targets.h"
#include "tests/support/files.h"

#include <glib/gstdio.h>
#include <gpusim/policy.h>

/* The message with which the file is refused, or "". */
static const char *feed_file(const Target *target, const char *path, const char *policy)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    cr_assert(g_file_get_contents(path, &bytes, &size, NULL), "%s", path);
    char *refusal = target_feed(target, bytes, size, policy);
    return refusal != NULL ? keep(refusal, g_free) : "";
}

static void visit(const char *root, void (*check)(const Target *target, const char *path))
{
    g_autoptr(GDir) folders = g_dir_open(root, 0, NULL);
    cr_assert(folders != NULL && g_chdir(temp_path(".")) == 0);
    for (const char *name; (name = g_dir_read_name(folders)) != NULL;) {
        const Target *target = find_target(name);
        cr_assert_not_null(target, "there is no target %s", name);
        g_autoptr(GDir) inputs = g_dir_open(text_of("%s/%s", root, name), 0, NULL);
        for (const char *input; (input = g_dir_read_name(inputs)) != NULL;)
            check(target, text_of("%s/%s/%s", root, name, input));
    }
}

/* A seed that is refused leaves the fuzzer at the parser's door. */
static void expect_acceptance(const Target *target, const char *path)
{
    const char *refusal = feed_file(target, path, "slurm");
    cr_expect_str_empty(refusal, "%s: %s", path, refusal);
}

Test(fuzz, every_seed_is_read_and_replayed)
{
    visit(source_path("tests/fuzz/corpus"), expect_acceptance);
}

/* The target itself aborts if there is neither. */
static void feed_under_every_policy(const Target *target, const char *path)
{
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++)
        feed_file(target, path, (*kind)->name);
}

Test(fuzz, every_finding_gives_a_result_or_a_message)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    visit(source_path("tests/fuzz/findings"), feed_under_every_policy);
}
