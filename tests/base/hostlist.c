#include "base/hostlist.h"

#include "tests/support/files.h"

/* The names with blanks between them, or the error. */
static const char *expanded(const char *list)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = hostlist_expand(list, &error);
    if (names == NULL)
        return text_of("%s", error->message);
    g_ptr_array_add(names, NULL);
    return keep(g_strjoinv(" ", (char **)names->pdata), g_free);
}

static const char *folded(const char *names)
{
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    GString *list = g_string_new(NULL);
    hostlist_append(list, (const char *const *)each, g_strv_length(each));
    return keep(g_string_free(list, FALSE), g_free);
}

Test(hostlist, ranges_keep_their_padding)
{
    cr_assert_str_eq(expanded("n[09-10,7],login"), "n09 n10 n7 login");
    cr_assert_str_eq(expanded("n[9-10]-ib"), "n9-ib n10-ib");
}

Test(hostlist, two_ranges_multiply)
{
    cr_assert_str_eq(expanded("r[1-2]n[3-4]"), "r1n3 r1n4 r2n3 r2n4");
}

Test(hostlist, each_fault_is_named)
{
    assert_contains(expanded("n[1-2"), "no closing bracket");
    assert_contains(expanded("n1-2]"), "no opening bracket");
    assert_contains(expanded("n[3-1]"), "runs backwards");
    assert_contains(expanded("n[a-c]"), "not numbers");
    assert_contains(expanded("n[1-999999999999]"), "more than 262144 names");
}

Test(hostlist, neighbours_fold_into_ranges)
{
    cr_assert_str_eq(folded("g01 g02 g03 g07 login m9 m10"), "g[01-03,07],login,m[9-10]");
}

Test(hostlist, names_padded_differently_stay_apart)
{
    cr_assert_str_eq(folded("n8 n09 n010"), "n[8,09,010]");
}
