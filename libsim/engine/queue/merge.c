#include "engine/queue/merge.h"

static void sift_down(MergeHeap *heap, guint at, Member *member)
{
    Member **items = heap->items;
    for (guint child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && goes_before(items[child + 1], items[child]);
        if (!goes_before(items[child], member))
            break;
        items[at] = items[child];
    }
    items[at] = member;
}

static void sift(MergeHeap *heap, guint at, Member *member)
{
    for (; at > 0 && goes_before(member, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    sift_down(heap, at, member);
}

void merge_heap_append(MergeHeap *heap, Member *member)
{
    if (heap->count == heap->capacity) {
        heap->capacity = 2 * heap->capacity + 64;
        heap->items = g_renew(Member *, heap->items, heap->capacity);
    }
    heap->items[heap->count++] = member;
}

void merge_heap_build(MergeHeap *heap)
{
    for (guint at = heap->count / 2; at-- > 0;)
        sift_down(heap, at, heap->items[at]);
}

void merge_heap_push(MergeHeap *heap, Member *member)
{
    merge_heap_append(heap, member);
    sift(heap, heap->count - 1, member);
}

void merge_heap_replace(MergeHeap *heap, guint index, Member *member)
{
    if (member == NULL)
        member = heap->items[--heap->count];
    if (index < heap->count)
        sift(heap, index, member);
}
