#include "base/words.h"

#include <criterion/criterion.h>

Test(words, a_list_is_searched_by_whole_word_in_any_case)
{
    cr_assert_eq(word_index("gpus|GPU", '|', "gpu"), 1);
    cr_assert_eq(word_index("gpus|GPU", '|', "gp"), -1);
}

Test(words, digits_order_as_numbers)
{
    cr_assert_lt(compare_naturally("n2", "n10"), 0);
    cr_assert_lt(compare_naturally("12_9", "12_10"), 0);
    cr_assert_neq(compare_naturally("n01", "n1"), 0);
    cr_assert_eq(compare_naturally("n1", "n1"), 0);
}
