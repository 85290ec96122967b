/* Filling an array of millions of jobs through 4 KiB pages spends much of a replay in page faults. */
#pragma once

#include <glib.h>
#include <malloc.h>
#include <sys/mman.h>

/* Asks the kernel to back a block from g_malloc() with huge pages if it is large, and returns it. */
static inline gpointer prefer_huge_pages(gpointer block)
{
    gsize size = malloc_usable_size(block);
    gsize offset = GPOINTER_TO_SIZE(block) % 4096;
    if (size >= 4 << 20)
        (void)madvise((char *)block - offset, size + offset, MADV_HUGEPAGE);
    return block;
}
