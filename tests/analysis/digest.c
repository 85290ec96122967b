/* What the digest of a trace depends on. */
#include "analysis/digest.h"
#include "tests/support/load.h"

static const char *digest_of(char *(*digest)(const GpusimTrace *), const char *options)
{
    return keep(
        digest(trace_from_text(text_of("JobID|Submit|Elapsed|SubmitLine\n1|0|5|sbatch -N4 %s x\n", options))),
        g_free);
}

Test(digest, switches_and_segments_count_except_for_baselines_of_version_1)
{
    const char *const options[] = {"",
                                   "--switches=1",
                                   "--switches=2",
                                   "--switches=1@10",
                                   "--segment=2",
                                   "--segment=2 --spread-segments"};
    for (gsize i = 0; i < G_N_ELEMENTS(options); i++) {
        cr_assert_str_eq(digest_of(digest_without_topology, options[i]), digest_of(gpusim_trace_digest, ""));
        for (gsize other = 0; other < i; other++)
            cr_assert_str_neq(digest_of(gpusim_trace_digest, options[i]),
                              digest_of(gpusim_trace_digest, options[other]), "%s", options[i]);
    }
}
