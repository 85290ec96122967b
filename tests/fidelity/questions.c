/* The answers in docs/questions.md are Slurm's. tests/manual/run checks that their output is real. */
#include "tests/fidelity/recording.h"
#include "tests/support/files.h"

#include <string.h>

static const char *page(void)
{
    return file_text(source_path("docs/questions.md"));
}

static GMatchInfo *find_all(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    GMatchInfo *match = NULL;
    cr_assert(g_regex_match(regex, text, 0, &match), "there is no %s in %.200s", pattern, text);
    return keep(match, (GDestroyNotify)g_match_info_free);
}

static const char *group_of(const GMatchInfo *match, int group)
{
    return keep(g_match_info_fetch(match, group), g_free);
}

/* `list` is CSV with the job's id first and a column named wait. */
static void expect_slurms_waits(const char *list, const char *recording)
{
    const GArray *recorded = recorded_starts(recording);
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    guint column = 0;
    for (const char *at = list; at < strstr(list, ",wait") + 1; at++)
        column += *at == ',';
    cr_assert_gt(g_strv_length(lines), 2, "the list for %s is empty", recording);
    for (char **line = lines + 1; **line != '\0'; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, ",", -1);
        gint64 real = find_start(recorded, cells[0]).wait;
        gboolean agrees = real == GPUSIM_NO_TIME || *cells[column] == '\0'
                              ? real == GPUSIM_NO_TIME && *cells[column] == '\0'
                              : ABS(g_ascii_strtoll(cells[column], NULL, 10) - real) <= 5;
        cr_expect(agrees, "%s: the page has %s, and Slurm's wait was %" G_GINT64_FORMAT, recording, *line,
                  real);
    }
}

Test(questions, the_waits_on_the_page_are_slurms)
{
    const char *pattern = "^<!-- Slurm's answer: (\\S+) -->\n```console\n[^`]*?^(job_id,[^`]*)```";
    for (GMatchInfo *block = find_all(pattern, page()); g_match_info_matches(block);
         g_match_info_next(block, NULL))
        expect_slurms_waits(group_of(block, 2), group_of(block, 1));
}

Test(questions, the_stories_on_the_page_name_what_slurm_did)
{
    assert_contains(page(), "Priority for ");
    assert_contains(page(), "Behind jobs 9, ");
    find_all("^  Idle GPUs .* dgx01:7,8 \\(1g.10gb\\)$", page());
    assert_contains(page(), "QOSMaxJobsPerUserLimit for ");
    const char *split = find_start(recorded_starts("six-gpus-whole"), "5").gpus;
    g_auto(GStrv) sites = g_strsplit(split, ";", -1);
    assert_contains(page(), keep(g_strjoinv("; ", sites), g_free));
}
