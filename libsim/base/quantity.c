#include "base/quantity.h"

#include <math.h>
#include <string.h>

/* The length of the separator of thousands that the text begins with, if three digits follow it; else 0. */
static gsize thousands_separator(const char *at)
{
    static const char *const separators[] = {",", ".", "'", " ", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (gsize i = 0; i < G_N_ELEMENTS(separators) && *at != '\0'; i++)
        if (*at == *separators[i] && g_str_has_prefix(at, separators[i]))
            return strspn(at + strlen(separators[i]), "0123456789") == 3 ? strlen(separators[i]) : 0;
    return 0;
}

/* Reads the groups that follow a number's first one to three digits. FALSE if they could be decimals. */
static gboolean scan_thousands(const char **at, double *value)
{
    char separator = **at;
    gsize length = thousands_separator(*at);
    if (length == 0)
        return TRUE;
    if ((separator == '.' || separator == ',') &&
        !(((*at)[4] == '.' || (*at)[4] == ',') && is_digit((*at)[5])))
        return separator == '.';
    while (**at == separator && thousands_separator(*at) == length) {
        gint64 group = 0;
        *at += length;
        scan_digits(at, &group);
        *value = 1000 * *value + (double)group;
    }
    return TRUE;
}

static void scan_exponent(const char **at, double *value)
{
    if (**at != 'e' && **at != 'E')
        return;
    const char *digits = *at + 1 + ((*at)[1] == '+' || (*at)[1] == '-');
    gint64 exponent = 0;
    if (scan_digits(&digits, &exponent) == 0)
        return;
    double factor = pow(10, (double)MIN(exponent, 99));
    *value = (*at)[1] == '-' ? *value / factor : *value * factor;
    *at = digits;
}

gboolean scan_number(const char **at, double *value)
{
    gint64 whole = 0;
    int digits = scan_digits(at, &whole);
    *value = (double)whole;
    if (whole > 0 && digits <= 3 && !scan_thousands(at, value))
        return FALSE;
    if ((**at == '.' || **at == ',') && is_digit((*at)[1])) {
        gint64 fraction = 0;
        ++*at;
        int places = scan_digits(at, &fraction);
        *value += (double)fraction / pow(10, places);
        *at += strspn(*at, "0123456789");
        digits += places;
    }
    scan_exponent(at, value);
    return digits > 0 && !is_digit(**at);
}

gboolean parse_number(const char *text, double *value)
{
    const char *at = text + (*text == '-' || *text == '+');
    if (!scan_number(&at, value))
        return FALSE;
    if (*text == '-')
        *value = -*value;
    return *at == '\0';
}

gboolean parse_count(const char *text, gint64 *count)
{
    double value = 0;
    if (!scan_number(&text, &value))
        return FALSE;
    char suffix = g_ascii_toupper(*text);
    if (suffix == 'K' || suffix == 'M') {
        value = round(value * (suffix == 'K' ? 1024 : 1024 * 1024));
        text++;
    }
    if (*text != '\0' || value != floor(value) || value > MAX_COUNT)
        return FALSE;
    *count = (gint64)value;
    return TRUE;
}

gboolean scan_size(const char **at, gint64 *mb)
{
    static const char units[] = "KMGTP";
    double value = 0;
    if (!scan_number(at, &value))
        return FALSE;

    const char *suffix = *at + (**at == ' ');
    const char *unit = *suffix != '\0' ? strchr(units, g_ascii_toupper(*suffix)) : NULL;
    if (unit != NULL) {
        value = ldexp(value, 10 * (int)(unit - units - 1));
        suffix++;
        suffix += g_ascii_tolower(*suffix) == 'i';
        *at = suffix + (g_ascii_tolower(*suffix) == 'b');
    }
    if (value > (double)MAX_MEM_MB)
        return FALSE;
    *mb = (gint64)ceil(value);
    return TRUE;
}

gboolean parse_size(const char *text, gint64 *mb)
{
    return scan_size(&text, mb) && *text == '\0';
}
