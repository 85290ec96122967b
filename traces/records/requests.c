#include "traces/records/requests.h"

#include "base/hash.h"
#include "traces/records/resources.h"

enum {
    REMEMBERED_BYTES = 32 << 20
};

struct RequestCache {
    GpusimTrace *trace;
    const Fields *fields;
    Field present[FIELD_COUNT]; /* the request's fields that the file has, ending in FIELD_UNKNOWN */
    GString *key;
    GHashTable *known; /* the text of those fields -> index in the trace */
    gsize known_bytes;
    const char *last_key;
    guint32 last_request;
};

RequestCache *request_cache_new(GpusimTrace *trace, const Fields *fields)
{
    RequestCache *cache = g_new(RequestCache, 1);
    *cache = (RequestCache){.trace = trace,
                            .fields = fields,
                            .key = g_string_new(NULL),
                            .known = g_hash_table_new_full(hash_text, g_str_equal, g_free, NULL),
                            .last_key = ""};
    Field *next = cache->present;
    for (Field field = FIRST_REQUEST_FIELD; field < FIRST_UNUSED_FIELD; field++)
        if (fields->column[field] != NULL)
            *next++ = field;
    *next = FIELD_UNKNOWN;
    return cache;
}

void request_cache_free(RequestCache *cache)
{
    g_string_free(cache->key, TRUE);
    g_hash_table_unref(cache->known);
    g_free(cache);
}

static const char *make_key(RequestCache *cache, guint component, gboolean is_pending)
{
    GString *key = cache->key;
    gsize used = 0;
    key->str[used++] = (char)(1 + component % 64 + (is_pending ? 64 : 0));
    for (const Field *field = cache->present; *field != FIELD_UNKNOWN; field++) {
        const char *text = cache->fields->text[*field];
        gsize length = strlen(text);
        if (used + length + 1 >= key->allocated_len)
            g_string_set_size(key, used + length + 1);
        memcpy(key->str + used, text, length + 1);
        used += length;
        key->str[used++] = '\x1f';
    }
    key->str[used] = '\0';
    return key->str;
}

static gboolean learn(RequestCache *cache, const char *key, guint component, gboolean is_pending,
                      GError **error)
{
    Request request;
    if (!read_request(cache->trace, cache->fields, component, is_pending, &request, error))
        return FALSE;
    if (cache->known_bytes > REMEMBERED_BYTES) {
        g_hash_table_remove_all(cache->known);
        cache->known_bytes = 0;
    }
    char *copy = g_strdup(key);
    cache->known_bytes += strlen(key) + 64;
    cache->last_key = copy;
    cache->last_request = trace_intern_request(cache->trace, &request);
    g_hash_table_insert(cache->known, copy, GUINT_TO_POINTER(cache->last_request));
    return TRUE;
}

gboolean request_cache_read(RequestCache *cache, Job *job, GError **error)
{
    const char *after_number = job->id;
    gint64 component = 0;
    while (is_digit(*after_number))
        after_number++;
    if (*after_number++ == '+')
        scan_digits(&after_number, &component);

    gboolean is_pending = cache->fields->is_queue && job->fate == FATE_PENDING;
    const char *key = make_key(cache, (guint)component, is_pending);
    gpointer known_key = NULL;
    gpointer index = NULL;
    if (strcmp(key, cache->last_key) == 0) {
        /* The same as the row before. */
    } else if (g_hash_table_lookup_extended(cache->known, key, &known_key, &index)) {
        cache->last_key = known_key;
        cache->last_request = GPOINTER_TO_UINT(index);
    } else if (!learn(cache, key, (guint)component, is_pending, error)) {
        return FALSE;
    }
    job->request = cache->last_request;
    return TRUE;
}
