#include "config/reading/gpu-count.h"

#include "base/quantity.h"
#include "base/words.h"

char *gpu_count_as_gres(const char *text)
{
    /* The blank before the second form's x keeps "RTX 4090" from being a count. */
    static const char *const forms[] = {"^(?<count>\\d+) *(?:[xX*]|×) *(?<type>[^,;:]+)$",
                                        "^(?<type>[^,;:]+?) +(?:[xX*]|×) *(?<count>\\d+)$",
                                        "^(?<count>\\d+) *\\((?<type>[^,;:]+)\\)$"};
    gint64 number = 0;
    if (is_one_of(text, "|-|no|none|n/a|(null)") || parse_count(text, &number))
        return g_strdup_printf("%" G_GINT64_FORMAT, number);
    if (strchr(text, ':') != NULL)
        return g_strdup(text);
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GRegex) form = g_regex_new(forms[i], G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(form, text, 0, &match))
            return g_match_info_expand_references(match, "\\g<type>:\\g<count>", NULL);
    }
    return NULL;
}
