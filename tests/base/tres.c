#include "base/tres.h"

#include "tests/support/files.h"

/* Each resource as "name/type/count ". */
static const char *parsed(GArray *(*parse)(char *), const char *text)
{
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GArray) resources = parse(copy);
    const char *all = resources != NULL ? "" : "refused";
    for (guint i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *item = &g_array_index(resources, Resource, i);
        all = text_of("%s%s/%s/%" G_GINT64_FORMAT " ", all, item->name, item->type, item->count);
    }
    return all;
}

Test(tres, memory_is_in_mib_and_gres_lose_their_prefix)
{
    cr_assert_str_eq(parsed(tres_parse, "cpu=4,mem=2G,gres/gpu:1g.10gb=2"),
                     "cpu//4 mem//2048 gpu/1g.10gb/2 ");
}

Test(tres, a_list_cut_short_is_refused)
{
    cr_assert_str_eq(parsed(tres_parse, "cpu=4,gre+"), "refused");
    cr_assert_str_eq(parsed(tres_parse, "cpu=4+"), "refused");
}

Test(gres, type_and_count_may_each_be_left_out)
{
    cr_assert_str_eq(parsed(gres_parse, "gpu,gpu:2,gpu:a100,gpu:3090:4"),
                     "gpu//1 gpu//2 gpu/a100/1 gpu/3090/4 ");
}

Test(gres, remarks_and_no_consume_are_passed_over)
{
    cr_assert_str_eq(parsed(gres_parse, "gpu:a100:4(S:0,1),nvme:no_consume:1"), "gpu/a100/4 nvme//1 ");
}

Test(gres, a_count_that_is_no_number_is_refused)
{
    cr_assert_str_eq(parsed(gres_parse, "gpu:a100:four"), "refused");
    cr_assert_str_eq(parsed(gres_parse, "gpu:-1"), "refused");
}
