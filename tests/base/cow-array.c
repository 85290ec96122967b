#include "base/cow-array.h"

#include <criterion/criterion.h>

enum {
    ARRAYS = 4,
    LENGTH = 20000, /* of three bytes each, which takes three levels of pages */
};

Test(cow_array, copies_behave_like_flat_arrays)
{
    static guint8 flat[ARRAYS][LENGTH][3];
    static guint8 read[LENGTH][3];
    CowArray arrays[ARRAYS] = {{.item_size = 3}, {.item_size = 3}, {.item_size = 3}, {.item_size = 3}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 1; round <= 400; round++) {
        int own = g_rand_int_range(random, 0, ARRAYS);
        int other = g_rand_int_range(random, 0, ARRAYS);
        gsize first = (gsize)g_rand_int_range(random, 0, round * 48);
        gsize count = (gsize)g_rand_int_range(random, 0, 400);
        memset(flat[own][first], round, 3 * count);
        cow_array_write(&arrays[own], first, count, flat[own][first]);
        if (other != own && round % 3 == 0) {
            cow_array_clear(&arrays[other]);
            arrays[other] = cow_array_copy(&arrays[own]);
            memcpy(flat[other], flat[own], sizeof read);
        }
        cow_array_read(&arrays[other], 0, LENGTH, read);
        cr_assert(memcmp(read, flat[other], sizeof read) == 0, "round %d", round);
    }
    for (int i = 0; i < ARRAYS; i++)
        cow_array_clear(&arrays[i]);
}
