#include "base/timestamp.h"

#include "base/diagnostics.h"
#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"

#include <math.h>

#define MONTHS "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
#define WEEKDAYS "mon|tue|wed|thu|fri|sat|sun"

enum {
    EPOCH_JULIAN_DAY = 719163,
    ISO_LENGTH = sizeof "2025-03-01T08:00:00" - 1,
    LONGEST_SPELLING = 80,
    QUARTER_S = 15 * MINUTE_S
};

gboolean calendar_init(Calendar *calendar, const char *zone, const char *order, GError **error)
{
    *calendar = (Calendar){0};
    if (order != NULL) {
        calendar->order = (DateOrder)(1 + word_index("dmy|mdy|ymd", '|', order));
        if (calendar->order == DATE_ORDER_UNKNOWN)
            return fail(error, "--date-order: cannot read \"%s\" (expected dmy, mdy or ymd)", order);
        calendar->point_order = calendar->order;
        calendar->sought_year = TRUE;
    }
    if (zone == NULL || is_one_of(zone, "UTC|Z|Etc/UTC|UCT|Zulu|Universal"))
        return TRUE;

    /* GLib answers an unknown name with UTC, and takes GMT+1 as west of Greenwich, which few mean. */
    calendar_set_zone(calendar, zone);
    if (strcmp(g_time_zone_get_abbreviation(calendar->zone, 0), "UTC") == 0 ||
        starts_with_word(zone, "GMT+") || starts_with_word(zone, "GMT-"))
        return fail(error,
                    "--timezone: no zone is called \"%s\" (expected a name such as Europe/Oslo, or +01:00)",
                    zone);
    return TRUE;
}

void calendar_set_zone(Calendar *calendar, const char *zone)
{
    calendar_clear(calendar);
    calendar->zone = zone != NULL ? g_time_zone_new(zone) : NULL;
    calendar->quarter_key = calendar->offset_s = 0;
}

void calendar_clear(Calendar *calendar)
{
    g_clear_pointer(&calendar->zone, g_time_zone_unref);
}

/* Moves past a word whose first three letters are in the list, and returns its place there or -1. */
static int scan_name(const char **at, const char *list)
{
    if (!g_ascii_isalpha(**at))
        return -1;
    char abbreviation[4];
    g_strlcpy(abbreviation, *at, sizeof abbreviation);
    int index = word_index(list, '|', abbreviation);
    while (index >= 0 && g_ascii_isalpha(**at))
        ++*at;
    return index;
}

static void skip_separators(const char **at)
{
    while (**at == '-' || **at == '/' || **at == '.' || **at == ' ' || **at == ',')
        ++*at;
}

typedef struct {
    gint64 year, month, day;
    gboolean either_way;          /* the spelling does not say that `day` is the day and `month` the month */
    gboolean may_begin_with_year; /* 25/03/14 */
    gboolean year_is_unclear;     /* 25-03-14: with dashes, the year is as often first as last */
    gboolean has_short_year, has_points;
} Date;

static gint64 full_year(gint64 two_digits)
{
    return two_digits + (two_digits < 70 ? 2000 : 1900);
}

static gboolean scan_date(const char **at, Date *date)
{
    gint64 part[3] = {0};
    int digits[3] = {0};
    int named_month = -1;

    scan_name(at, WEEKDAYS);
    for (int i = 0; i < 3; i++) {
        skip_separators(at);
        digits[i] = scan_digits(at, &part[i]);
        if (digits[i] == 0 && i < 2 && (part[i] = 1 + scan_name(at, MONTHS)) > 0)
            named_month = i;
        else if (digits[i] == 0 || digits[i] > 4)
            return FALSE;
    }
    if (digits[0] == 4) {
        *date = (Date){.year = part[0], .month = part[1], .day = part[2]};
        return TRUE;
    }
    char separator = (*at)[-digits[2] - 1];
    *date = (Date){
        .year = digits[2] > 2 ? part[2] : full_year(part[2]),
        .month = part[named_month == 0 ? 0 : 1],
        .day = part[named_month == 0 ? 1 : 0],
        .either_way = named_month < 0,
        .has_points = separator == '.',
        .has_short_year = named_month < 0 && digits[2] <= 2,
    };
    date->may_begin_with_year = date->has_short_year && digits[0] == 2 && date->month <= 12;
    date->year_is_unclear = date->may_begin_with_year && separator == '-';
    return TRUE;
}

static DateOrder order_shown(const Date *date)
{
    if (!date->either_way || date->year_is_unclear || (date->day > 12) == (date->month > 12))
        return DATE_ORDER_UNKNOWN;
    return date->day > 12 ? DATE_ORDER_DMY : DATE_ORDER_MDY;
}

static DateOrder order_for(Calendar *calendar, const Date *date)
{
    DateOrder *order = date->has_points ? &calendar->point_order : &calendar->order;
    if (*order == DATE_ORDER_UNKNOWN && date->has_points && !calendar->looks_ahead)
        return DATE_ORDER_DMY;
    if (*order == DATE_ORDER_UNKNOWN)
        *order = order_shown(date);
    calendar->doubt = date->has_points ? DOUBT_POINT_ORDER : DOUBT_ORDER;
    return *order;
}

/* Whether the reader is yet to look where the year stands, or this date belies the guess that it is last. */
static gboolean doubts_year(Calendar *calendar, const Date *date)
{
    gboolean is_doubtful = !calendar->sought_year;
    if (calendar->guesses_year && calendar->guessed_year == 0) {
        calendar->guessed_year = date->year;
        calendar->guessed_day = date->day;
    } else if (calendar->guesses_year) {
        is_doubtful = ABS(date->year - calendar->guessed_year) > ABS(date->day - calendar->guessed_day);
    }
    calendar->doubt = is_doubtful ? DOUBT_YEAR : calendar->doubt;
    return is_doubtful;
}

static TimestampResult days_since_epoch(Calendar *calendar, Date date, gint64 *days)
{
    if (date.may_begin_with_year && calendar->looks_ahead && doubts_year(calendar, &date))
        return TIMESTAMP_AMBIGUOUS;
    if (calendar->order == DATE_ORDER_YMD && (date.has_short_year || (date.either_way && !date.has_points))) {
        if (!date.has_short_year)
            return TIMESTAMP_BAD;
        date = (Date){.year = full_year(date.day), .month = date.month, .day = date.year % 100};
    } else if (date.either_way && (date.day != date.month || date.year_is_unclear)) {
        DateOrder order = order_for(calendar, &date);
        if (order == DATE_ORDER_UNKNOWN)
            return date.day <= 12 || date.year_is_unclear ? TIMESTAMP_AMBIGUOUS : TIMESTAMP_BAD;
        if (order == DATE_ORDER_MDY)
            date = (Date){.year = date.year, .month = date.day, .day = date.month};
    }
    if (date.year < 1 || date.month > 12 || date.day > 31)
        return TIMESTAMP_BAD;

    gint64 key = (date.year * 16 + date.month) * 32 + date.day;
    if (key != calendar->day_key) {
        if (!g_date_valid_dmy((GDateDay)date.day, (GDateMonth)date.month, (GDateYear)date.year))
            return TIMESTAMP_BAD;
        GDate day;
        g_date_clear(&day, 1);
        g_date_set_dmy(&day, (GDateDay)date.day, (GDateMonth)date.month, (GDateYear)date.year);
        calendar->day_key = key;
        calendar->day = (gint64)g_date_get_julian(&day) - EPOCH_JULIAN_DAY;
    }
    *days = calendar->day;
    return TIMESTAMP_OK;
}

/* Reads H:M[:S[.fraction]] [AM|PM], if there is anything left to read. */
static gboolean scan_time_of_day(const char **at, gint64 *seconds)
{
    gint64 hour = 0;
    gint64 minute = 0;
    gint64 second = 0;
    if (**at == '\0')
        return TRUE;
    *at += **at == 'T' || **at == 't' || **at == '_';
    skip_separators(at);
    if (scan_digits(at, &hour) == 0 || *(*at)++ != ':' || scan_digits(at, &minute) == 0)
        return FALSE;
    if (**at == ':' && (++*at, scan_digits(at, &second) == 0))
        return FALSE;
    if (hour > 24 || minute > 59 || second > 60)
        return FALSE;
    if (**at == '.' || **at == ',')
        *at += 1 + strspn(*at + 1, "0123456789");
    *at += **at == ' ';
    if (**at != '\0' && (starts_with_word(*at, "am") || starts_with_word(*at, "pm"))) {
        hour = hour % 12 + (g_ascii_tolower(**at) == 'p' ? 12 : 0);
        *at += 2 + ((*at)[2] == ' ');
    }
    *seconds = hour * HOUR_S + minute * MINUTE_S + second;
    return TRUE;
}

/* Reads Z, UTC, +01, +0100 or +01:00. */
static gboolean parse_offset(const char *text, gint64 *offset_s)
{
    if (is_one_of(text, "Z|UTC|GMT"))
        return TRUE;
    if (*text != '+' && *text != '-')
        return FALSE;
    const char *at = text + 1;
    gint64 hours = 0;
    gint64 minutes = 0;
    int digits = scan_digits(&at, &hours);
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*at == ':') {
        at++;
        scan_digits(&at, &minutes);
    }
    if (digits == 0 || hours > 24 || minutes > 59 || *at != '\0')
        return FALSE;
    *offset_s = (*text == '-' ? -1 : 1) * (hours * HOUR_S + minutes * MINUTE_S);
    return TRUE;
}

/* A local time that occurs twice is taken as the earlier one. */
static gint64 zone_offset_s(Calendar *calendar, gint64 local)
{
    if (calendar->zone != NULL && calendar->quarter_key != 1 + local / QUARTER_S) {
        calendar->quarter_key = 1 + local / QUARTER_S;
        int interval = g_time_zone_adjust_time(calendar->zone, G_TIME_TYPE_DAYLIGHT, &local);
        calendar->offset_s = g_time_zone_get_offset(calendar->zone, interval);
    }
    return calendar->offset_s;
}

/* Reads the time of day in sacct's spelling, 2025-03-01T08:00:00, if the date is that of the last such time.
 */
static gboolean parse_on_same_day(const Calendar *calendar, const char *text, gint64 *local)
{
    gsize length = sizeof calendar->iso_date - 1;
    if (*calendar->iso_date == '\0' || strncmp(text, calendar->iso_date, length) != 0 ||
        !parse_two_digit_clock(text + length, local))
        return FALSE;
    *local += calendar->iso_day * DAY_S;
    return TRUE;
}

/* Reads YYYYMMDD[hh[mm[ss]]], and returns the number of its digits or 0. */
static int parse_compact(const char *text, Date *date, gint64 *seconds)
{
    gint64 number = 0;
    int digits = scan_digits(&text, &number);
    if (*text != '\0' || digits < 8 || digits > 14 || digits % 2 != 0)
        return 0;
    for (int padded = digits; padded < 14; padded += 2)
        number *= 100;
    gint64 hour = number / 10000 % 100;
    gint64 minute = number / 100 % 100;
    *seconds = hour * HOUR_S + minute * MINUTE_S + number % 100;
    number /= 1000000;
    *date = (Date){.year = number / 10000, .month = number / 100 % 100, .day = number % 100};
    gboolean is_date = date->year >= 1990 && date->year < 2100 && date->month <= 12 &&
                       g_date_valid_dmy((GDateDay)date->day, (GDateMonth)date->month, (GDateYear)date->year);
    return is_date && hour < 24 && minute < 60 ? digits : 0;
}

gboolean is_compact_date(const char *text)
{
    return parse_compact(text, &(Date){0}, &(gint64){0}) > 0;
}

static TimestampResult parse_seconds(Calendar *calendar, const char *text, gint64 *time)
{
    double seconds = 0;
    if (calendar->has_compact_dates || !parse_number(text, &seconds) || seconds < 0 ||
        seconds > (double)MAX_TIME)
        return TIMESTAMP_BAD;
    *time = (gint64)floor(seconds);
    calendar->saw_fraction |= seconds != floor(seconds);
    calendar->saw_absolute_time = TRUE;
    return TIMESTAMP_OK;
}

static TimestampResult parse_usual_spelling(Calendar *calendar, const char *text, gint64 *time)
{
    const char *at = text;
    Date date;
    gint64 seconds = 0;
    if (!scan_date(&at, &date)) {
        /* With the minutes, a date would as seconds be thousands of years away. */
        if ((!calendar->has_compact_dates && strlen(text) < strlen("YYYYMMDDhhmm")) ||
            parse_compact(text, &date, &seconds) == 0)
            return parse_seconds(calendar, text, time);
        at = "";
    }

    gint64 offset_s = 0;
    gint64 days = 0;
    if (!scan_time_of_day(&at, &seconds) || (*at != '\0' && !parse_offset(at, &offset_s)))
        return TIMESTAMP_BAD;
    TimestampResult result = days_since_epoch(calendar, date, &days);
    if (result != TIMESTAMP_OK)
        return result;
    if (strlen(text) == ISO_LENGTH && text[4] == '-' && text[7] == '-' && text[13] == ':' &&
        !is_digit(text[10])) {
        g_strlcpy(calendar->iso_date, text, sizeof calendar->iso_date);
        calendar->iso_day = days;
    }
    gint64 local = days * DAY_S + seconds;
    *time = local - (*at != '\0' ? offset_s : zone_offset_s(calendar, local));
    calendar->saw_date = TRUE;
    calendar->saw_absolute_time |= *at != '\0';
    return TIMESTAMP_OK;
}

/* A rarer spelling as a usual one. The caller frees it. */
static char *respell(const char *text)
{
    static const char *const rules[][2] = {
        {"(?<=\\d)(st|nd|rd|th)\\b| at(?= )|\xC2\xA0|\xE2\x80\xAF|(?<=/\\d{4}):|年|月|日", " "},
        {"^(\\d{4})(\\d\\d)(\\d\\d)[T _-]", "\\1-\\2-\\3 "},                              /* 20250301T */
        {"(?<=[ T_])(\\d\\d)[.-]?(\\d\\d)[.-]?(\\d\\d)(?=Z|[+-]\\d+$|$)", "\\1:\\2:\\3"}, /* 080000 */
        {"(?<= )(\\d\\d?)\\.(\\d\\d)$", "\\1:\\2"},
        {"([ap])\\.m\\.", "\\1m"},
        {"^(\\D+\\d\\d?) (\\d+:.*) (\\d{4})$", "\\1 \\3 \\2"}, /* Sat Mar 1 08:00:00 UTC 2025 */
        {"([+-]\\d{4}) [A-Z]+$", "\\1"},                       /* +0100 CET */
    };
    static GRegex *patterns[G_N_ELEMENTS(rules)];
    char *spelled = g_strdup(text);
    for (gsize i = 0; i < G_N_ELEMENTS(rules) && spelled != NULL; i++) {
        if (g_once_init_enter(&patterns[i]))
            g_once_init_leave(&patterns[i], g_regex_new(rules[i][0], G_REGEX_RAW, 0, NULL));
        g_autofree char *before = spelled;
        spelled = g_regex_replace(patterns[i], before, -1, 0, rules[i][1], 0, NULL);
    }
    return spelled;
}

TimestampResult parse_timestamp(Calendar *calendar, const char *text, gint64 *time)
{
    if (parse_on_same_day(calendar, text, time)) {
        *time -= zone_offset_s(calendar, *time);
        return TIMESTAMP_OK;
    }
    TimestampResult result = parse_usual_spelling(calendar, text, time);
    if (result != TIMESTAMP_BAD || strlen(text) > LONGEST_SPELLING)
        return result;
    g_autofree char *usual = respell(text);
    return usual != NULL ? parse_usual_spelling(calendar, usual, time) : TIMESTAMP_BAD;
}

/* The pattern's first group is where a date begins. */
static DateOrder find_order(const char *dates, const char *text, gsize length)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(dates, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(pattern, text, (gssize)MIN(length, G_MAXINT), 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0;
        g_match_info_fetch_pos(match, 1, &start, NULL);
        const char *at = text + start;
        Date date;
        if (scan_date(&at, &date) && order_shown(&date) != DATE_ORDER_UNKNOWN)
            return order_shown(&date);
    }
    return DATE_ORDER_UNKNOWN;
}

#define CELL_START "(?:^|[|,;\\t\"]) *"
#define DATE_END "(?=[ T|,;\\t\"\\r\\n]|$)"

DateOrder find_date_order(const char *text, gsize length)
{
    return find_order(CELL_START "(\\d\\d?)([/-])\\d\\d?\\2(?:\\d\\d){1,2}" DATE_END, text, length);
}

/* 1.13.22 with no time after it may be a version. */
DateOrder find_point_order(const char *text, gsize length)
{
    return find_order(CELL_START "(\\d\\d?)\\.\\d\\d?\\.(?:\\d{4}" DATE_END "|\\d\\d \\d)", text, length);
}

DateOrder find_year_order(const char *text, gsize length)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(CELL_START "(\\d\\d?)(?:([/-])\\d\\d?\\2\\d\\d?" DATE_END "|\\.\\d\\d?\\.\\d\\d? \\d)",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    Date first = {0};
    gint64 front_change = 0;
    gint64 back_change = 0;
    DateOrder shown = DATE_ORDER_UNKNOWN;
    g_regex_match_full(pattern, text, (gssize)MIN(length, G_MAXINT), 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0;
        g_match_info_fetch_pos(match, 1, &start, NULL);
        Date date;
        if (!scan_date(&(const char *){text + start}, &date))
            continue;
        if (date.month > 12 || date.day > 31)
            return date.month > 12 ? DATE_ORDER_MDY : DATE_ORDER_YMD;
        first = first.year == 0 ? date : first;
        front_change = MAX(front_change, ABS(date.day - first.day));
        back_change = MAX(back_change, ABS(date.year - first.year));
        shown = date.day > 12 ? DATE_ORDER_DMY : shown;
    }
    return back_change > front_change   ? DATE_ORDER_YMD
           : front_change > back_change ? shown
                                        : DATE_ORDER_UNKNOWN;
}

gboolean gpusim_parse_time(const char *text, const char *timezone, gint64 *time, GError **error)
{
    g_auto(Calendar) calendar = {0};
    return calendar_init(&calendar, timezone, NULL, error) &&
           (parse_timestamp(&calendar, text, time) == TIMESTAMP_OK ||
            fail(error, "cannot read \"%s\" (expected a form such as 2025-03-01 or 2025-03-01T08:00)", text));
}
