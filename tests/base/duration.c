#include "base/duration.h"

#include "tests/support/files.h"

/* -1 if it is refused. */
static gint64 seconds_in(const char *text)
{
    gint64 seconds = 0;
    return parse_duration(text, 1, &seconds) ? seconds : -1;
}

static gint64 limit_in(const char *text)
{
    gint64 seconds = 0;
    return parse_slurm_limit(text, &seconds) ? seconds : -1;
}

Test(duration, two_parts_are_minutes_and_seconds_unless_days_come_first)
{
    cr_assert_eq(seconds_in("2:30"), 150);
    cr_assert_eq(seconds_in("1:02:03"), 3723);
    cr_assert_eq(seconds_in("1-2"), 93600);
    cr_assert_eq(seconds_in("1-2:30"), 95400);
    cr_assert_eq(seconds_in("2-00:00:01"), 172801);
}

Test(duration, words_and_pandas_forms_are_read)
{
    cr_assert_eq(seconds_in("1h 30m"), 5400);
    cr_assert_eq(seconds_in("1.5 hours"), 5400);
    cr_assert_eq(seconds_in("2 days 03:00:00"), 183600);
    cr_assert_eq(seconds_in("1 day, 0:00:05"), 86405);
    cr_assert_eq(seconds_in("P1DT2H30M"), 95400);
    cr_assert_eq(seconds_in("1.02:30:00"), 95400);
}

Test(duration, fractions_of_a_second_are_rounded)
{
    cr_assert_eq(seconds_in("66.4"), 66);
    cr_assert_eq(seconds_in("00:01.777"), 2);
}

Test(duration, malformed_negative_and_endless_lengths_are_refused)
{
    const char *const texts[] = {"",     "2 dyas", "-5", "1:2:3:4", "1-",
                                 "1h30", "P1M",    "PT", "36526-0", "1900-01-01 03:00"};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_assert_eq(seconds_in(texts[i]), -1, "%s", texts[i]);
}

Test(duration, a_slurm_limit_is_whole_minutes_rounded_up)
{
    cr_assert_eq(limit_in("90"), 5400);
    cr_assert_eq(limit_in("1:01"), 120);
    cr_assert_eq(limit_in("infinite"), GPUSIM_UNLIMITED);
}

Test(duration, days_are_written_only_when_there_are_some)
{
    cr_assert_str_eq(keep(format_slurm_duration(3723), g_free), "01:02:03");
    cr_assert_str_eq(keep(format_slurm_duration(93600), g_free), "1-02:00:00");
    cr_assert_str_eq(keep(format_slurm_duration(GPUSIM_UNLIMITED), g_free), "UNLIMITED");
}
