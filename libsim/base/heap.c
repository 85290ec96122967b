#include "base/heap.h"

#include "base/copies.h"

static inline gboolean before(const Event *a, const Event *b)
{
    if (G_LIKELY(a->time != b->time))
        return a->time < b->time;
    return a->kind != b->kind ? a->kind < b->kind : a->subject < b->subject;
}

static inline void sift_up(Event *items, gsize at, Event event)
{
    for (; at > 0 && before(&event, &items[(at - 1) / 2]); at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = event;
}

void heap_push(Heap *heap, Event event)
{
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 64;
        heap->items = g_renew(Event, heap->items, heap->capacity);
    }
    sift_up(heap->items, heap->count++, event);
}

Event heap_pop(Heap *heap)
{
    Event *items = heap->items;
    Event first = items[0];
    gsize count = --heap->count;
    gsize hole = 0;

    /* The last item nearly always belongs at the bottom, so the hole goes all the way down first. */
    for (gsize child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && before(&items[child + 1], &items[child]);
        items[hole] = items[child];
        hole = child;
    }
    sift_up(items, hole, items[count]);
    return first;
}

Heap heap_copy(const Heap *heap)
{
    return (Heap){copy_items(heap->items, heap->count), heap->count, heap->count};
}

void heap_clear(Heap *heap)
{
    g_free(heap->items);
    *heap = (Heap){0};
}
