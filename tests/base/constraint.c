#include "base/constraint.h"

#include <criterion/criterion.h>

Test(constraint, features_match_as_whole_words)
{
    cr_assert(constraint_matches("ib", "a100,ib"));
    cr_assert_not(constraint_matches("a10", "a100,ib"));
    cr_assert(constraint_matches("", ""));
}

Test(constraint, operators_apply_from_left_to_right_unless_in_parentheses)
{
    cr_assert_not(constraint_matches("a|b&c", "a"));
    cr_assert(constraint_matches("a|(b&c)", "a"));
    cr_assert(constraint_matches("a&b|c", "c"));
}

Test(constraint, parts_about_several_nodes_are_relaxed)
{
    cr_assert(constraint_matches("[rack1|rack2]", "rack2"));
    cr_assert(constraint_matches("big*2", "small"));
    cr_assert(constraint_spans_nodes("big*2"));
    cr_assert_not(constraint_spans_nodes("a|(b&c)"));
}
