/* The page of --report, as a file and in a browser. */
#include "tests/engine/timetable.h"
#include "tests/tools/browser.h"
#include "tests/tools/shell.h"

#define SCRIPT "<script>document.title=1</script>"
#define LONG_NAME                                                                                           \
    "twice the demand from the Department of Molecular Medicine, WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW " \
    "included"
#define IMAGE "'\"><img src=x>"

/* Three jobs arrive together for one of two GPUs, so they wait 0, 2 and 3 hours. The t4 has no takers. */
static const char *write_site(void)
{
    temp_file("jobs.csv", "job_id,name,user,submit,start,runtime,time_limit,gpus,gpu_type\n"
                          "1,=cmd()," SCRIPT ",0,0,7200,7200,1,a100\n"
                          "2,</svg>,\"'\"\"><img src=x>\",0,7200,3600,3600,1,a100\n"
                          "3,&amp;,cy,0,10800,600,600,1,a100\n");
    temp_file("slurm.conf", "NodeName=n1 CPUs=8 Gres=gpu:a100:1,gpu:t4:1\nPartitionName=p Nodes=n1\n");
    return "--trace jobs.csv --cluster slurm.conf";
}

static const char *texts_of(Browser *browser, const char *selector)
{
    return browser_evaluate(
        browser,
        text_of("[...document.querySelectorAll('%s')].map(e => e.textContent.trim()).join('|')", selector));
}

/* Returns how many of the numbers in `value` the page has in that column of its exact figures, or -1 if it
 * lacks one. */
/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our own documents. */
static int count_figures(const json_t *shown, const json_t *value, const char *name, gsize column)
{
    if (json_is_number(value) && strcmp(name, "schema") != 0) {
        const json_t *cell = json_array_get(json_object_get(shown, name), column);
        return json_is_number(cell) && json_number_value(cell) == json_number_value(value) ? 1 : -1;
    }
    const char *key = NULL;
    json_t *member = NULL;
    int count = 0;
    json_object_foreach((json_t *)value, key, member)
    {
        int own =
            count_figures(shown, member, text_of("%s%s%s", name, *name != '\0' ? "." : "", key), column);
        if (own < 0)
            return -1;
        count += own;
    }
    return count;
}

static int count_figures_on_page(Browser *browser, const json_t *document, gsize column)
{
    json_auto_t *shown = json_loads(
        browser_evaluate(
            browser,
            "JSON.stringify(Object.fromEntries([...document.querySelectorAll('details tbody tr')]"
            ".map(row => [row.cells[0].textContent, [...row.cells].slice(1).map(c => +c.textContent)])))"),
        0, NULL);
    return count_figures(shown, document, "", column);
}

static json_t *open_report(Browser *browser, const char *command)
{
    json_t *document =
        outcome_json(run_shell(text_of("gpusim %s %s --format json --report r.html", command, write_site())));
    expect_text(browser_open(browser, temp_path("r.html")), "");
    expect_text(browser_evaluate(browser, "document.scripts.length + ' ' + document.images.length"), "1 0");
    cr_expect(g_str_has_prefix(browser_evaluate(browser, "document.title"), "gpusim: "));
    return document;
}

Test(report_in_browser, a_run_shows_its_figures_and_names_stay_text)
{
    Browser *browser = browser_start();
    json_t *document = open_report(browser, "run --policy priority --by user");
    cr_expect_geq(count_figures_on_page(browser, document, 0), 30);
    expect_text(texts_of(browser, ".tile b"), "1h 40m|2h 0m|2h 48m|50.0%|3");
    expect_text(texts_of(browser, "h2"),
                "How long jobs wait|Use and queue over time|Why GPUs stood idle|Jobs on GPUs|Assumptions");
    assert_contains(texts_of(browser, "tbody th, td"), "Wrong type or partition|3.0|");
    assert_contains(texts_of(browser, "tbody th"), "|" SCRIPT "|");
    assert_contains(texts_of(browser, ".legend span"), SCRIPT "|" IMAGE "|cy");

    expect_text(browser_evaluate(browser, "tip.hidden"), "true");
    browser_hover(browser, ".job");
    expect_text(browser_evaluate(browser, "!tip.hidden && tip.textContent"),
                "Job 1 =cmd()\n" SCRIPT "\nwaited 0s, ran 2h 0m");
}

Test(report_in_browser, a_comparison_and_a_validation_lead_with_their_verdicts)
{
    Browser *browser = browser_start();
    json_t *document = open_report(browser, "compare --policy priority,priority:order=shortest");
    for (gsize i = 0; i < 2; i++)
        cr_expect_geq(
            count_figures_on_page(browser, json_array_get(json_object_get(document, "scenarios"), i), i), 60);
    /* Shortest first, they wait 0, 10 and 70 minutes. */
    expect_text(texts_of(browser, "h1"),
                "With priority:order=shortest, the mean wait falls from 1h 40m to 26m 40s.");
    expect_text(texts_of(browser, ".kind .badge"), "better");
    assert_contains(texts_of(browser, "h2"), "Winners and losers");

    /* No text is cut short, or reaches out of its chart. */
    open_report(browser, "compare --try Load=2 --name '" LONG_NAME "' --try Load=3");
    assert_contains(texts_of(browser, "svg .name"), LONG_NAME);
    expect_text(
        browser_evaluate(
            browser,
            "[...document.querySelectorAll('.chart text')].filter(text => {"
            "const a = text.getBoundingClientRect(), b = text.ownerSVGElement.getBoundingClientRect();"
            "return a.left < b.left - 1 || a.right > b.right + 1 || a.bottom > b.bottom + 1 ||"
            "text.textContent.includes('…')}).map(text => text.textContent).join('|')"),
        "");

    document = open_report(browser, "validate --policy priority");
    cr_expect_geq(count_figures_on_page(browser, document, 0), 15);
    assert_contains(texts_of(browser, "h1"), "its mean wait is 1h 40m, and the real one was 1h 40m.");
}

Test(report_in_browser, a_bad_page_is_noticed)
{
    Browser *browser = browser_start();
    assert_contains(browser_open(browser, temp_file("a.html", "<script>missing()</script>")), "script: ");
    assert_contains(browser_open(browser, temp_file("b.html", "<img src=logo.png>")), "request: file:");

    json_t *document = open_report(browser, "run --policy priority");
    json_object_set_new(json_object_get(document, "wait"), "p90", json_integer(10081));
    cr_expect_eq(count_figures_on_page(browser, document, 0), -1);
}

static const char *command_in(const char *page)
{
    static const char *const escapes[][2] = {
        {"&apos;", "'"}, {"&quot;", "\""}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}};
    const char *start = strstr(page, "<pre id=command>") + strlen("<pre id=command>");
    const char *command = text_of("%.*s", (int)strcspn(start, "<"), start);
    for (gsize i = 0; i < G_N_ELEMENTS(escapes); i++) {
        g_auto(GStrv) parts = g_strsplit(command, escapes[i][0], -1);
        command = keep(g_strjoinv(escapes[i][1], parts), g_free);
    }
    return command;
}

Test(report, of_several_scenarios_none_leads_by_refusing_jobs)
{
    const char *page = run_shell(text_of("gpusim compare %s --report - --try 'NodeName=n1 Gres=gpu:a100:2' "
                                         "--try 'PartitionName=p MaxTime=61; EnforcePartLimits=ALL'",
                                         write_site()))
                           .out;
    assert_contains(page, "<h1>With NodeName=n1 Gres=gpu:a100:2, the mean wait falls");
    assert_contains(page, "The 2 alternatives: 1 better and 1 trade-off.</h1>");
}

Test(report, its_command_makes_the_same_page_whatever_the_threads)
{
    write_site();
    temp_file("it's <$HOME> & `id`.csv", file_text(temp_path("jobs.csv")));
    Outcome outcome =
        run_shell("gpusim compare --trace it*.csv --cluster slurm.conf --threads=8 --report first.html "
                  "--try 'NodeName=n1 Gres=gpu:a100:2; PartitionName=p MaxTime=1-0'");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    const char *page = file_text(temp_path("first.html"));
    cr_assert_eq(run_shell(text_of("%s --threads 1", command_in(page))).status, 0);
    cr_expect(strcmp(file_text(temp_path("report.html")), page) == 0);
}

Test(report, its_command_spells_bytes_that_cannot_be_shown)
{
    write_site();
    temp_file("a\tb\xE9'.csv", file_text(temp_path("jobs.csv")));
    expect_text(command_in(run_shell("gpusim --trace a*.csv --report -").out),
                "gpusim run --trace $'a\\011b\\351\\047.csv' --report report.html");
}

Test(report, stays_small_however_many_users_and_jobs_there_are)
{
    g_autoptr(GString) jobs = g_string_new("job_id,user,submit,runtime,gpus\n");
    for (int i = 0; i < 30000; i++)
        g_string_append_printf(jobs, "%d,someone%d,%d,100,1\n", i + 1, i, 20 * i);
    temp_file("many.csv", jobs->str);
    const char *page =
        run_shell("gpusim --trace many.csv --set 'NodeName=n[1-99] CPUs=8 Gres=gpu:4' --by user --report -")
            .out;
    assert_contains(page, "29800 more are left out");
    assert_contains(page, "around the longest queue");
    cr_expect_lt(strlen(page), 1000000);
}

Test(report, has_no_missing_number_where_there_is_little_to_show)
{
    static const char *const traces[] = {"0,0,1,1", "0,60,1,0", "0,60,99,1"}; /* no time, no GPU, rejected */
    static const char *const commands[] = {"run", "compare --policy priority,backfill"};
    write_site();
    for (gsize i = 0; i < G_N_ELEMENTS(traces) * G_N_ELEMENTS(commands); i++) {
        temp_file("jobs.csv", text_of("submit,runtime,cpus,gpus\n%s\n", traces[i / 2]));
        const char *page =
            run_shell(text_of("gpusim %s --trace jobs.csv --cluster slurm.conf --report -", commands[i % 2]))
                .out;
        assert_contains(page, "</html>");
        cr_expect_not(g_regex_match_simple("(?<![a-z])(nan|inf)(?![a-z])", page, 0, 0), "case %zu", i);
    }
}

Test(report, spares_the_inputs_and_leaves_nothing_after_a_failure)
{
    const char *site = write_site();
    assert_contains(run_shell(text_of("gpusim %s --report jobs.csv", site)).err, "would overwrite an input");
    assert_contains(run_shell(text_of("gpusim %s --report out --jobs out", site)).err,
                    "give each its own file");
    cr_expect_eq(run_shell(text_of("gpusim %s --set Nonsense=1 --report r.html", site)).status, 2);
    assert_lacks(run_shell("ls").out, "r.html");
}
