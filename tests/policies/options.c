/* Naming a policy and its options. */
#include "tests/engine/timetable.h"

static const char *refusal(const char *spec)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(gpusim_policy_load(spec, &error), "%s was accepted", spec);
    return text_of("%s", error->message);
}

Test(policy_options, unknown_names_are_refused_with_the_known_ones)
{
    assert_contains(refusal("fifo"), "priority, backfill, conservative, oversubscribe");
    assert_contains(refusal("backfill:deep=2"), "depth, order");
    assert_contains(refusal("conservative:depth=2"), "no option \"depth\"");
}

Test(policy_options, bad_values_are_refused_with_what_is_expected)
{
    assert_contains(refusal("backfill:depth=1.5"), "whole number");
    assert_contains(refusal("backfill:depth=-1"), "from 0");
    assert_contains(refusal("backfill:depth"), "whole number");
    assert_contains(refusal("oversubscribe:jobs-per-gpu=0"), "from 1 to 64");
    assert_contains(refusal("oversubscribe:busy=1.1"), "from 0 to 1");
    assert_contains(refusal("oversubscribe:busy=nan"), "from 0 to 1");
    assert_contains(refusal("oversubscribe:limits=soft"), "stretch|fixed");
}

Test(policy_options, spec_repeats_the_options_given)
{
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load("oversubscribe:jobs-per-gpu=3:busy=0.7", NULL);
    expect_text(gpusim_policy_get_spec(policy), "oversubscribe:jobs-per-gpu=3:busy=0.7");
}
