#include "base/diagnostics.h"

#include <criterion/criterion.h>

Test(diagnostics, the_gravest_come_first_and_equals_keep_their_order)
{
    g_autoptr(Warnings) warnings = warnings_new();
    warn_as(warnings, GPUSIM_KIND_DETAIL, "e");
    warn(warnings, "d");
    warn_about(warnings, GPUSIM_KIND_NOT_MODELLED, "Key", "b");
    warn_as(warnings, GPUSIM_KIND_MISMATCH, "a");
    warn_as(warnings, GPUSIM_KIND_GUESS, "c");
    warn(warnings, "d");
    g_autofree char *order = g_strjoinv("", (char **)warnings_get(warnings));
    cr_assert_str_eq(order, "abcde");

    const GpusimDiagnostic *second = warnings_get_diagnostics(warnings)[1];
    cr_assert_str_eq(second->text, "b");
    cr_assert_str_eq(second->subject, "Key");
    cr_assert_str_eq(gpusim_diagnostic_get_kind_name(second), "not-modelled");
    cr_assert_str_eq(gpusim_diagnostic_get_weight_name(second), "serious");
}

Test(diagnostics, merged_lists_have_the_gravest_first)
{
    g_autoptr(Warnings) first = warnings_new();
    g_autoptr(Warnings) second = warnings_new();
    warn(first, "b");
    warn(second, "c");
    warn_as(second, GPUSIM_KIND_BAD_ROW, "a");
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    gpusim_diagnostics_merge(all, warnings_get_diagnostics(first));
    gpusim_diagnostics_merge(all, warnings_get_diagnostics(second));
    cr_assert_eq(all->len, 3);
    for (guint i = 0; i < all->len; i++)
        cr_assert_eq(*((const GpusimDiagnostic *)all->pdata[i])->text, "abc"[i]);
}
