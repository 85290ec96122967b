/* Looks at 64 bytes of text at once. Bit i of a map is about byte i. The compiler's vectors become SSE2 or
 * NEON, and plain code elsewhere. */
#pragma once

#include <glib.h>
#include <string.h>

enum {
    MAPPED_BYTES = 64
};

typedef signed char ByteVector __attribute__((vector_size(16)));

/* The bytes from `least` to `most`. Those beyond ASCII are negative. */
static inline guint64 map_bytes(const char *text, signed char least, signed char most)
{
    const ByteVector bits = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    const guint64 adding_bytes = G_GUINT64_CONSTANT(0x0101010101010101);
    guint64 map = 0;
    for (gsize at = 0; at < MAPPED_BYTES; at += sizeof(ByteVector)) {
        ByteVector bytes;
        memcpy(&bytes, text + at, sizeof bytes);
        bytes = (least == most ? bytes == least : (bytes >= least) & (bytes <= most)) & bits;
        guint64 halves[2];
        memcpy(halves, &bytes, sizeof halves);
        map |= (halves[0] * adding_bytes >> 56 | halves[1] * adding_bytes >> 56 << 8) << at;
    }
    return map;
}

/* The first `count` bytes. */
static inline guint64 map_first(gsize count)
{
    return count < MAPPED_BYTES ? (G_GUINT64_CONSTANT(1) << count) - 1 : G_MAXUINT64;
}

/* Takes the first byte out of a map that is not empty, and returns its place. */
static inline gsize map_take(guint64 *map)
{
    gsize place = (gsize)__builtin_ctzll(*map);
    *map &= *map - 1;
    return place;
}
