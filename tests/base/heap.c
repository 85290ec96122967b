#include "base/heap.h"

#include <criterion/criterion.h>

Test(heap, events_come_out_by_time_then_kind_then_subject)
{
    /* Event number n is the n-th in that order; 37 shares no factor with 1000, so each goes in once. */
    g_auto(Heap) heap = {0};
    for (guint32 i = 0; i < 1000; i++) {
        guint32 n = i * 37 % 1000;
        heap_push(&heap, (Event){n / 100, n / 10 % 10, n % 10});
    }
    for (gint64 n = 0; n < 1000; n++) {
        Event event = heap_pop(&heap);
        cr_assert_eq(100 * event.time + 10 * (gint64)event.kind + event.subject, n);
    }
    cr_assert_eq(heap.count, 0);
}
