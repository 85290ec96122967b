/* The pages form a tree. A write first copies those on its way down that another array also has. */
#include "base/cow-array.h"

#include "base/copies.h"

enum {
    BRANCH_BITS = 6,
    BRANCHES = 1 << BRANCH_BITS,
    PAGE_BYTES = 512,
};

struct CowPage {
    gint owners;
    union {
        CowPage *below[BRANCHES]; /* NULL where nothing was written */
        char bytes[PAGE_BYTES];
    };
};

static CowPage *page_new(void)
{
    CowPage *page = g_new0(CowPage, 1);
    page->owners = 1;
    return page;
}

static void page_ref(CowPage *page)
{
    if (page != NULL)
        g_atomic_int_inc(&page->owners);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static void page_unref(CowPage *page, guint height)
{
    if (page == NULL || !g_atomic_int_dec_and_test(&page->owners))
        return;
    for (guint i = 0; height > 0 && i < BRANCHES; i++)
        page_unref(page->below[i], height - 1);
    g_free(page);
}

CowArray cow_array_copy(const CowArray *array)
{
    page_ref(array->root);
    return *array;
}

void cow_array_clear(CowArray *array)
{
    page_unref(g_steal_pointer(&array->root), array->height);
}

static gboolean reaches(const CowArray *array, guint64 number)
{
    return number >> (BRANCH_BITS * array->height) == 0;
}

static guint branch_to(guint64 number, guint height)
{
    return (number >> (BRANCH_BITS * (height - 1))) % BRANCHES;
}

static const CowPage *find_page(const CowArray *array, guint64 number)
{
    const CowPage *page = reaches(array, number) ? array->root : NULL;
    for (guint height = array->height; height > 0 && page != NULL; height--)
        page = page->below[branch_to(number, height)];
    return page;
}

/* Puts a page in the place that no other array has. */
static CowPage *take_over(CowPage **place, guint height)
{
    CowPage *shared = *place;
    if (shared != NULL && g_atomic_int_get(&shared->owners) == 1)
        return shared;
    CowPage *own = *place = page_new();
    if (shared == NULL)
        return own;
    memcpy(own->bytes, shared->bytes, PAGE_BYTES);
    for (guint i = 0; height > 0 && i < BRANCHES; i++)
        page_ref(own->below[i]);
    page_unref(shared, height);
    return own;
}

static CowPage *find_own_page(CowArray *array, guint64 number)
{
    for (; !reaches(array, number); array->height++) {
        CowPage *root = page_new();
        root->below[0] = array->root;
        array->root = root;
    }
    CowPage *page = take_over(&array->root, array->height);
    for (guint height = array->height; height > 0; height--)
        page = take_over(&page->below[branch_to(number, height)], height - 1);
    return page;
}

void cow_array_read(const CowArray *array, gsize first, gsize count, gpointer items)
{
    char *to = items;
    for (gsize at = first * array->item_size, left = count * array->item_size; left > 0;) {
        const CowPage *page = find_page(array, at / PAGE_BYTES);
        gsize size = MIN(left, PAGE_BYTES - at % PAGE_BYTES);
        if (page != NULL)
            memcpy(to, page->bytes + at % PAGE_BYTES, size);
        else
            memset(to, 0, size);
        to += size;
        at += size;
        left -= size;
    }
}

void cow_array_write(CowArray *array, gsize first, gsize count, gconstpointer items)
{
    const char *from = items;
    for (gsize at = first * array->item_size, left = count * array->item_size; left > 0;) {
        gsize size = MIN(left, PAGE_BYTES - at % PAGE_BYTES);
        memcpy(find_own_page(array, at / PAGE_BYTES)->bytes + at % PAGE_BYTES, from, size);
        from += size;
        at += size;
        left -= size;
    }
}
