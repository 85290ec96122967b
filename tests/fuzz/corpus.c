/* The fuzzer's seeds, and every input on which it has found a fault. Under the sanitizers none may show
 * again. */
#include "targets.h"
#include "tests/support/files.h"

Test(fuzz, the_corpus_gives_results_or_messages)
{
    const char *corpus = source_path("tests/fuzz/corpus");
    g_autoptr(GDir) folders = g_dir_open(corpus, 0, NULL);
    cr_assert_not_null(folders);
    for (const char *name; (name = g_dir_read_name(folders)) != NULL;) {
        const Target *target = find_target(name);
        cr_assert_not_null(target, "there is no target %s", name);
        g_autoptr(GDir) inputs = g_dir_open(text_of("%s/%s", corpus, name), 0, NULL);
        for (const char *input; (input = g_dir_read_name(inputs)) != NULL;) {
            const char *path = text_of("%s/%s/%s", corpus, name, input);
            target->feed(file_text(path), path);
        }
    }
}
