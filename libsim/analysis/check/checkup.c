#include "analysis/check/checkup.h"

#include <math.h>

void checkup_add(Checkup *checkup, GpusimCheck check)
{
    GpusimCheck *copy = g_new(GpusimCheck, 1);
    *copy = check;
    const char **texts[] = {&copy->message, &copy->name, &copy->key, &copy->metric};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert_const(checkup->text, *texts[i] != NULL ? *texts[i] : "");
    g_ptr_array_insert(checkup->checks, (gint)checkup->checks->len - 1, copy);
    checkup->result.checks = (const GpusimCheck *const *)checkup->checks->pdata;
}

void checkup_add_plain(Checkup *checkup, const char *kind, const char *name, gboolean passed,
                       const char *message)
{
    checkup_add(checkup,
                (GpusimCheck){kind, passed, message, name, .before = NAN, .after = NAN, .noise = NAN});
}

Checkup *checkup_new(void)
{
    Checkup *checkup = g_new0(Checkup, 1);
    checkup->text = g_string_chunk_new(1 << 12);
    checkup->checks = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(checkup->checks, NULL);
    checkup->result.checks = (const GpusimCheck *const *)checkup->checks->pdata;
    return checkup;
}

void gpusim_checkup_free(GpusimCheckup *checkup)
{
    Checkup *whole = (Checkup *)checkup;
    if (whole == NULL)
        return;
    g_ptr_array_unref(whole->checks);
    g_string_chunk_free(whole->text);
    g_free(whole);
}
