#include "engine/accounts/windows.h"

static void move_on(Ledger *ledger, const MauiRules *rules, gint64 time)
{
    gint64 steps = time / rules->window_s - ledger->latest;
    if (steps <= 0)
        return;
    for (gint64 age = rules->windows - 1; age >= 0; age--)
        ledger->windows[age] = age >= steps ? ledger->windows[age - steps] : 0;
    ledger->latest += steps;
}

void ledger_add(Ledger *ledger, const MauiRules *rules, double rate, gint64 from, gint64 until)
{
    move_on(ledger, rules, until);
    for (gint64 age = 0; age < rules->windows && rate != 0; age++) {
        gint64 start = (ledger->latest - age) * rules->window_s;
        ledger->windows[age] += rate * (double)MAX(0, MIN(until, start + rules->window_s) - MAX(from, start));
        if (start <= from)
            break;
    }
}

void ledger_change_rate(Ledger *ledger, const MauiRules *rules, double change, gint64 now)
{
    ledger_add(ledger, rules, ledger->rate, ledger->since, now);
    ledger->since = now;
    ledger->rate = ledger->rate + change > 1e-9 ? ledger->rate + change : 0;
}

double ledger_total(Ledger *ledger, const MauiRules *rules, gint64 now)
{
    ledger_change_rate(ledger, rules, 0, now);
    double total = 0;
    for (guint age = rules->windows; age-- > 0;)
        total = total * rules->decay + ledger->windows[age];
    return total;
}
