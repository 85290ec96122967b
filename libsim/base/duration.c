#include "base/duration.h"

#include "base/diagnostics.h"
#include "base/quantity.h"
#include "base/words.h"

#include <math.h>

gboolean parse_two_digit_clock(const char *text, gint64 *seconds)
{
    if (!is_digit(text[0]) || !is_digit(text[1]) || text[2] != ':' || !is_digit(text[3]) ||
        !is_digit(text[4]) || text[5] != ':' || !is_digit(text[6]) || !is_digit(text[7]) || text[8] != '\0')
        return FALSE;
    int hours = 10 * (text[0] - '0') + (text[1] - '0');
    int minutes = 10 * (text[3] - '0') + (text[4] - '0');
    int rest = 10 * (text[6] - '0') + (text[7] - '0');
    *seconds = hours * HOUR_S + minutes * MINUTE_S + rest;
    return hours < 24 && minutes < 60 && rest < 60;
}

/* Reads A, A:B or A:B:C to the end of the text. They begin with hours if there are three or follow days. */
static gboolean parse_clock(const char *at, gboolean after_days, double *seconds)
{
    gint64 part[3] = {0};
    int parts = 0;
    for (;; at++) {
        if (scan_digits(&at, &part[parts++]) == 0)
            return FALSE;
        if (*at != ':' || parts == 3)
            break;
    }
    if (after_days || parts == 3)
        *seconds += (double)part[0] * HOUR_S + (double)part[1] * MINUTE_S + (double)part[2];
    else
        *seconds += (double)part[0] * MINUTE_S + (double)part[1];

    if (parts > 1 && (*at == '.' || *at == ',') && is_digit(at[1])) {
        *seconds += at[1] >= '5';
        at += 1 + strspn(at + 1, "0123456789");
    }
    return *at == '\0';
}

static double scan_unit(const char **at)
{
    static const struct {
        const char *words;
        double seconds;
    } units[] = {
        {"s|sec|secs|second|seconds", 1}, {"m|min|mins|minute|minutes", MINUTE_S},
        {"h|hr|hrs|hour|hours", HOUR_S},  {"d|day|days", DAY_S},
        {"w|week|weeks", 7 * DAY_S},
    };
    char word[16] = "";
    *at += strspn(*at, " ");
    for (gsize length = 0; g_ascii_isalpha(**at) && length + 1 < sizeof word; length++)
        word[length] = *(*at)++;
    *at += strspn(*at, " ,");
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
        if (is_one_of(word, units[i].words))
            return units[i].seconds;
    return 0;
}

static gboolean parse_words(const char *at, double *seconds)
{
    while (*at != '\0') {
        if (at[strspn(at, "0123456789")] == ':')
            return parse_clock(at, TRUE, seconds);
        double amount = 0;
        double unit = scan_number(&at, &amount) ? scan_unit(&at) : 0;
        if (unit == 0)
            return FALSE;
        *seconds += amount * unit;
    }
    return TRUE;
}

/* ISO 8601's P1DT2H30M, but for years and months, which have no fixed length. */
static gboolean parse_period(const char *text, double *seconds)
{
    g_autofree char *words = g_strdelimit(g_strdup(text + 1), "T", ' ');
    return strcspn(text, "M") >= strcspn(text, "T") && *g_strchug(words) != '\0' &&
           parse_words(words, seconds);
}

static gboolean parse_any_form(const char *text, gint64 bare_unit_s, double *seconds)
{
    const char *at = text;
    gint64 first = 0;
    int digits = scan_digits(&at, &first);
    if (*text == 'P')
        return parse_period(text, seconds);
    /* PowerShell puts a point after the days. */
    gboolean precedes_hours = *at == '.' && strchr(at + 1, ':') != strrchr(at + 1, ':');
    if (digits > 0 && (*at == '-' || precedes_hours)) {
        *seconds = (double)first * DAY_S;
        return parse_clock(at + 1, TRUE, seconds);
    }
    if (digits > 0 && *at == ':')
        return parse_clock(text, FALSE, seconds);

    double bare = 0;
    at = text;
    if (!scan_number(&at, &bare))
        return FALSE;
    if (*at != '\0')
        return parse_words(text, seconds);
    *seconds = bare * (double)bare_unit_s;
    return TRUE;
}

/* The forms that fill large traces, a whole number and [D-]HH:MM:SS, need no floating point. */
static gboolean parse_usual_form(const char *text, gint64 bare_unit_s, gint64 *seconds)
{
    const char *at = text;
    gint64 number = 0;
    if (scan_digits(&at, &number) == 0 || number > MAX_DURATION_S)
        return FALSE;
    gint64 clock_s = 0;
    if (*at != '\0' && !parse_two_digit_clock(*at == '-' ? at + 1 : text, &clock_s))
        return FALSE;
    *seconds = clock_s + number * (*at == '\0' ? bare_unit_s : *at == '-' ? DAY_S : 0);
    return *seconds <= MAX_DURATION_S;
}

gboolean parse_duration(const char *text, gint64 bare_unit_s, gint64 *seconds)
{
    gint64 usual = 0;
    if (parse_usual_form(text, bare_unit_s, &usual)) {
        *seconds = usual;
        return TRUE;
    }
    double value = 0;
    if (!parse_any_form(text, bare_unit_s, &value) || value > (double)MAX_DURATION_S)
        return FALSE;
    *seconds = llround(value);
    return TRUE;
}

gboolean parse_slurm_limit(const char *text, gint64 *seconds)
{
    if (is_one_of(text, "UNLIMITED|INFINITE|-1")) {
        *seconds = GPUSIM_UNLIMITED;
        return TRUE;
    }
    if (!parse_duration(text, MINUTE_S, seconds))
        return FALSE;
    *seconds = divide_up(*seconds, MINUTE_S) * MINUTE_S;
    return TRUE;
}

gint64 slowed_seconds(double work_s, double slowdown)
{
    double seconds = ceil(work_s * slowdown - 1e-6);
    return (gint64)CLAMP(seconds, 0, (double)GPUSIM_UNLIMITED);
}

char *format_slurm_duration(gint64 seconds)
{
    if (seconds >= GPUSIM_UNLIMITED)
        return g_strdup("UNLIMITED");
    int days = (int)(seconds / DAY_S);
    int hours = (int)(seconds % DAY_S / HOUR_S);
    int minutes = (int)(seconds % HOUR_S / MINUTE_S);
    int rest = (int)(seconds % MINUTE_S);
    return days > 0 ? g_strdup_printf("%d-%02d:%02d:%02d", days, hours, minutes, rest)
                    : g_strdup_printf("%02d:%02d:%02d", hours, minutes, rest);
}

gboolean parse_budget(const char *text, double *budget_us, GError **error)
{
    gint64 budget_s = 0;
    if (text != NULL && (!parse_duration(text, 1, &budget_s) || budget_s <= 0))
        return fail(error,
                    "cannot read the budget \"%.60s\" (expected a second or more, such as 90s, 10m or 1h)",
                    text);
    *budget_us = text != NULL ? (double)budget_s * G_USEC_PER_SEC : INFINITY;
    return TRUE;
}
