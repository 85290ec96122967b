/* A priority queue of things that happen at a time. */
#pragma once

#include <glib.h>

typedef struct {
    gint64 time;
    guint32 kind; /* ties go to the lower kind, then to the lower subject */
    guint32 subject;
} Event;

/* Zeroed, it is empty. items[0] is the earliest. */
typedef struct {
    Event *items;
    guint count, capacity;
} Heap;

void heap_push(Heap *heap, Event event);
Event heap_pop(Heap *heap);
Heap heap_copy(const Heap *heap);
void heap_clear(Heap *heap);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heap, heap_clear)
