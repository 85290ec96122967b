#include "analysis/study/cost.h"

#include "base/quantity.h"

#include <math.h>
#include <string.h>

/* Moves past any blanks, and then past the symbol if it is there. */
static gboolean take(const char **at, const char *symbol)
{
    *at += strspn(*at, " \t\n");
    gboolean is_there = g_str_has_prefix(*at, symbol);
    *at += is_there ? strlen(symbol) : 0;
    return is_there;
}

static gboolean scan_product(const char **at, double *product)
{
    *product = 1;
    do {
        double factor = 0;
        double sign = take(at, "-") ? -1 : 1;
        take(at, "");
        if (!scan_number(at, &factor))
            return FALSE;
        *product *= sign * factor * (take(at, "k") || take(at, "K") ? 1e3 : take(at, "M") ? 1e6 : 1);
    } while (take(at, "*") || take(at, "x") || take(at, "×"));
    return TRUE;
}

gboolean cost_parse(const char *at, double *sum)
{
    *sum = 0;
    do {
        double product = 0;
        if (!scan_product(&at, &product))
            return FALSE;
        *sum += product;
    } while (take(&at, "+") || *at == '-');
    return *at == '\0' && fabs(*sum) < 1e15;
}

gboolean cost_read(Grid *grid, guint point, const YamlTree *tree, const YamlNode *node, double *cost,
                   GError **error)
{
    static const char expected[] = "expected a plain number such as 40000, with no currency or comma, or a "
                                   "form such as $nodes * 40000 + 5000";
    *cost = NAN;
    if (node == NULL)
        return TRUE;
    if (node->text == NULL)
        return fail_at(tree, node, error, "cost: %s", expected);
    if (g_regex_match_simple("\\$\\d", node->text, G_REGEX_RAW, 0))
        return fail_at(tree, node, error, "cost: cannot read \"%.60s\" (%s)", node->text, expected);
    g_autofree char *text = grid_fill_in(grid, point, tree, node, error);
    if (text == NULL)
        return FALSE;
    return cost_parse(text, cost) ||
           fail_at(tree, node, error, "cost: cannot read \"%.60s\" (%s)", text, expected);
}
