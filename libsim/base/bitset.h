/* Sets of small integers, as arrays of 64-bit words. */
#pragma once

#include "base/copies.h"

typedef guint64 Bitset;

static inline guint bitset_words(guint size)
{
    return (size + 63) / 64;
}

static inline Bitset *bitset_new(guint size)
{
    return g_new0(Bitset, MAX(1, bitset_words(size)));
}

static inline Bitset *bitset_copy(const Bitset *set, guint size)
{
    return copy_items(set, MAX(1, bitset_words(size)));
}

static inline gboolean bitset_has(const Bitset *set, guint member)
{
    return (gboolean)(set[member / 64] >> (member % 64) & 1);
}

static inline void bitset_add(Bitset *set, guint member)
{
    set[member / 64] |= (Bitset)1 << (member % 64);
}

static inline void bitset_remove(Bitset *set, guint member)
{
    set[member / 64] &= ~((Bitset)1 << (member % 64));
}

static inline void bitset_flip(Bitset *set, guint member)
{
    set[member / 64] ^= (Bitset)1 << (member % 64);
}

static inline guint bitset_count(const Bitset *set, guint size)
{
    guint count = 0;
    for (guint word = 0; word < bitset_words(size); word++)
        count += (guint)__builtin_popcountll(set[word]);
    return count;
}

static inline gboolean bitset_overlaps(const Bitset *a, const Bitset *b, guint size)
{
    for (guint word = 0; word < bitset_words(size); word++)
        if (a[word] & b[word])
            return TRUE;
    return FALSE;
}

/* The first member at or after `from`, or `size` if there is none. */
static inline guint bitset_next(const Bitset *set, guint size, guint from)
{
    for (; from < size; from = (from | 63) + 1) {
        Bitset rest = set[from / 64] >> (from % 64);
        if (rest != 0)
            return from + (guint)__builtin_ctzll(rest);
    }
    return size;
}

/* Appends the members of the word at an index to a list, and returns its new end. It may write up to
 * BITSET_LIST_SLACK places past that: working in fours spares most of the branches that cannot be predicted.
 */
enum {
    BITSET_LIST_SLACK = 4
};

static inline guint32 *bitset_list_word(Bitset word, guint index, guint32 *end)
{
    while (word != 0)
        for (int i = 0; i < BITSET_LIST_SLACK; i++) {
            *end = 64 * index + (guint)__builtin_ctzll(word | (Bitset)1 << 63);
            end += word != 0;
            word &= word - 1;
        }
    return end;
}

#define BITSET_FOREACH(member, set, size)                             \
    for (guint member = bitset_next(set, size, 0); (member) < (size); \
         (member) = bitset_next(set, size, (member) + 1))
