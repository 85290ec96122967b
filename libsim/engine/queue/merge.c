#include "engine/queue/merge.h"

static inline void put(MergeHeap *heap, guint at, Member *member)
{
    heap->items[at] = member;
    if (heap->notes_places)
        member->subqueue->place = at;
}

static void sift_down(MergeHeap *heap, guint at, Member *member)
{
    Member **items = heap->items;
    for (guint child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && goes_before(items[child + 1], items[child]);
        if (!goes_before(items[child], member))
            break;
        put(heap, at, items[child]);
    }
    put(heap, at, member);
}

static void sift(MergeHeap *heap, guint at, Member *member)
{
    for (; at > 0 && goes_before(member, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        put(heap, at, heap->items[(at - 1) / 2]);
    sift_down(heap, at, member);
}

void merge_heap_build(MergeHeap *heap)
{
    for (guint at = heap->count / 2; at-- > 0;)
        sift_down(heap, at, heap->items[at]);
}

void merge_heap_push(MergeHeap *heap, Member *member)
{
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 4;
        heap->items = g_renew(Member *, heap->items, heap->capacity);
    }
    sift(heap, heap->count++, member);
}

void merge_heap_replace(MergeHeap *heap, guint index, Member *member)
{
    if (member == NULL)
        member = heap->items[--heap->count];
    if (index < heap->count)
        sift(heap, index, member);
}
