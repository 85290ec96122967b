/* Reading a batch script or a pasted command line as sbatch would. */
#include "model/trace.h"
#include "tests/support/load.h"

static const GpusimTrace *tried(const char *given)
{
    g_autoptr(GError) error = NULL;
    GpusimTraceOptions options = {sizeof options, .submit = LIST(given)};
    GpusimTrace *trace = gpusim_trace_load(NULL, &options, &error);
    cr_assert_not_null(trace, "%s: %s", given, error->message);
    return keep(trace, (GDestroyNotify)gpusim_trace_free);
}

static const char *options_of(const char *given)
{
    const GPtrArray *lines = tried(given)->tried_lines;
    return lines->len == 1 ? lines->pdata[0]
                           : text_of("%s :%s", (char *)lines->pdata[0], (char *)lines->pdata[1]);
}

Test(tried, a_command_line_is_read_however_it_was_pasted)
{
    const char *const pastes[] = {
        "-N2 --gres=gpu:4",
        "sbatch --nodes 2 --gres gpu:4",
        "[me@login-1 ~]$ /usr/bin/sbatch --gres='gpu:4' \\\r\n   -N 2\r\nSubmitted batch job 7\r\n",
        "me@login:~$sbatch --comment=\"a b\" --wrap 'hostname -s' --nodes=2 --gres=gpu:4 # why?",
        "sudo -u me sbatch -N1 -N2 --gres=gpu:4 absent.sh --mem=1G",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(pastes); i++) {
        cr_expect_str_eq(options_of(pastes[i]), "sbatch --nodes=2 --gres=gpu:4", "%s", pastes[i]);
        cr_expect_str_eq(options_of(temp_file("paste", pastes[i])), "sbatch --nodes=2 --gres=gpu:4", "%s",
                         pastes[i]);
    }
    cr_assert_str_eq(options_of("salloc -c3 srun --pty bash -l"), "srun --cpus-per-task=3");
    cr_assert_str_eq(options_of("sbatch -N1 : -N2 -G4"), "sbatch --nodes=1 :sbatch --nodes=2 --gpus=4");
}

Test(tried, directives_end_at_the_first_command)
{
    const char *script =
        "#!/bin/bash\r\n# it's a comment\r\n\r\n#SBATCH -N 2 --mem=4G#all\r\n##SBATCH -c9\r\n# SBATCH -c9\r\n"
        "  #SBATCH -c9\r\n#SBATCH\t-J 'my job'  # it's named\r\nmodule load x\r\n#SBATCH -c9\r\n";
    const char *path = temp_file("job.sh", script);
    cr_assert_str_eq(options_of(path), "sbatch --nodes=2 --mem=4G --job-name=my_job");
    const char *warnings = joined(gpusim_trace_get_warnings(tried(path)));
    assert_contains(warnings, "DOS line breaks");
    assert_contains(warnings, "job.sh:7: like sbatch, gpusim ignores an #SBATCH line that is indented");
    assert_contains(warnings,
                    "job.sh:10: like sbatch, gpusim ignores an #SBATCH line after the first command");
}

Test(tried, a_script_may_be_quoted_from_a_mail)
{
    cr_assert_str_eq(
        options_of(
            "> $ cat job.sh\n> #!/bin/sh\n>\n> #SBATCH -n4\n> #SBATCH hetjob\n> #SBATCH -G1\n> srun x"),
        "sbatch --ntasks=4 :sbatch --gpus=1");
    cr_assert_str_eq(options_of("    #SBATCH -n4\n    #SBATCH -t 5\n"), "sbatch --ntasks=4 --time=5");
}

Test(tried, the_command_line_wins_over_the_script_that_it_names)
{
    const char *path = temp_file("job.sh", "#!/bin/sh\n#SBATCH -N2 --mem=4G -t 5\n");
    cr_assert_str_eq(options_of(text_of("sbatch -t 9 --mem-per-cpu=1G %s -N7", path)),
                     "sbatch --nodes=2 --mem-per-cpu=1G --time=9 --job-name=job.sh");
    assert_contains(joined(gpusim_trace_get_warnings(tried("sbatch absent.sh"))), "absent.sh is not here");
}

Test(tried, what_sbatch_cannot_read_is_refused_with_the_place)
{
    const char *const cases[][2] = {
        {"#!/bin/sh\n#SBATCH --time=2h\n", "--submit:2: --time: cannot read \"2h\""},
        {"#SBATCH --mem = 4G", "--submit:1: cannot read \"4G\", and neither can sbatch"},
        {"#SBATCH --mem=1.5G", "a whole number with K, M, G or T"},
        {"#SBATCH --mem=999999999T", "--mem: cannot read"},
        {"#SBATCH --gres=gpu:$N", "variables are not filled in"},
        {"#SBATCH -J \"open", "a quote is not closed"},
        {"--gres=gpus:2", "a form such as gpu:2"},
        {"--partiton=gpu", "did you mean --partition?"},
        {"sbatch –gres=gpu:1", "plain hyphens"},
        {"--array=9-1", "rising ranges"},
        {"absent.sh", "neither a file"},
        {"", "neither a file"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        GpusimTraceOptions options = {sizeof options, .submit = LIST(cases[i][0])};
        cr_assert_null(gpusim_trace_load(NULL, &options, &error), "%s", cases[i][0]);
        assert_contains(error->message, cases[i][1]);
    }
}

Test(tried, a_list_of_sizes_is_a_range_as_far_as_it_has_no_gap)
{
    cr_assert_str_eq(options_of("-N 1,2,3"), "sbatch --nodes=1-3");
    cr_assert_not(contains(joined(gpusim_trace_get_warnings(tried("-N 1,2,3"))), "--nodes"));
    cr_assert_str_eq(options_of("-N 1,2,4"), "sbatch --nodes=1-2");
    assert_contains(joined(gpusim_trace_get_warnings(tried("-N 4-16:4"))), "is tried as --nodes=4;");
}
