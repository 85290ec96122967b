#include "base/quantity.h"

#include <criterion/criterion.h>

/* Each is -1 if the text is refused. */
static double number_in(const char *text)
{
    double value = 0;
    return parse_number(text, &value) ? value : -1;
}

static gint64 count_in(const char *text)
{
    gint64 count = 0;
    return parse_count(text, &count) ? count : -1;
}

static gint64 mb_in(const char *text)
{
    gint64 mb = 0;
    return parse_size(text, &mb) ? mb : -1;
}

Test(quantity, numbers_may_be_spelled_as_spreadsheets_do)
{
    cr_assert_eq(number_in("1,5"), 1.5);
    cr_assert_eq(number_in("1.5E+3"), 1500);
    cr_assert_eq(number_in("1,234,567"), 1234567);
    cr_assert_eq(number_in("1.234,5"), 1234.5);
    cr_assert_eq(number_in("-2.25"), -2.25);
}

Test(quantity, a_comma_that_may_be_thousands_or_decimals_is_refused)
{
    cr_assert_eq(number_in("1,234"), -1);
}

Test(quantity, k_in_a_count_is_1024)
{
    cr_assert_eq(count_in("2K"), 2048);
    cr_assert_eq(count_in("1.50K"), 1536);
}

Test(quantity, a_count_is_whole_and_bounded)
{
    cr_assert_eq(count_in("4.0"), 4);
    cr_assert_eq(count_in("0.5"), -1);
    cr_assert_eq(count_in("100000001"), -1);
    cr_assert_eq(count_in("99999999999999999999999"), -1);
}

Test(quantity, sizes_are_binary_and_round_up_to_mib)
{
    cr_assert_eq(mb_in("4000"), 4000);
    cr_assert_eq(mb_in("62.50G"), 64000);
    cr_assert_eq(mb_in("16 GiB"), 16384);
    cr_assert_eq(mb_in("1t"), 1048576);
    cr_assert_eq(mb_in("1025K"), 2);
    cr_assert_eq(mb_in("16X"), -1);
}
