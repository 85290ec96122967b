/* Hashing strings, and structs that have no padding. */
#pragma once

#include <glib.h>
#include <string.h>

/* `size` is a multiple of four. */
static inline guint hash_words(gconstpointer data, gsize size)
{
    guint64 hash = 0;
    for (gsize at = 0; at < size; at += sizeof(guint32)) {
        guint32 word = 0;
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    }
    return (guint)(hash >> 32);
}

/* For long strings, which g_str_hash() takes a byte at a time. */
static inline guint hash_text(gconstpointer text)
{
    gsize length = strlen(text);
    guint64 hash = length;
    guint64 word = 0;
    for (gsize at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, (const char *)text + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    }
    if (length < sizeof word)
        return g_str_hash(text);
    memcpy(&word, (const char *)text + length - sizeof word, sizeof word);
    return (guint)(((hash ^ hash >> 29 ^ word) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)) >> 32);
}
