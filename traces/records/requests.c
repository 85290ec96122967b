#include "traces/records/requests.h"

#include "base/hash.h"
#include "traces/records/resources.h"

enum {
    REMEMBERED_BYTES = 32 << 20
};

/* What some text of the request's fields was read as. */
typedef struct {
    guint32 request, asked_s;
    char key[];
} Known;

struct RequestCache {
    GpusimTrace *trace;
    const Fields *fields;
    Field present[FIELD_COUNT]; /* the request's fields that the file has, ending in FIELD_UNKNOWN */
    GString *key;
    GHashTable *known; /* the text of those fields -> Known */
    gsize known_bytes;
    const Known *last;
};

RequestCache *request_cache_new(GpusimTrace *trace, const Fields *fields)
{
    RequestCache *cache = g_new(RequestCache, 1);
    *cache = (RequestCache){.trace = trace,
                            .fields = fields,
                            .key = g_string_new(NULL),
                            .known = g_hash_table_new_full(hash_text, g_str_equal, NULL, g_free)};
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

static const Known *learn(RequestCache *cache, const char *key, guint component, gboolean is_pending,
                          GError **error)
{
    Request request;
    guint32 asked_s = 0;
    if (!read_request(cache->trace, cache->fields, component, is_pending, &request, &asked_s, error))
        return NULL;
    if (cache->known_bytes > REMEMBERED_BYTES) {
        g_hash_table_remove_all(cache->known);
        cache->known_bytes = 0;
    }
    gsize size = strlen(key) + 1;
    Known *known = g_malloc(sizeof(Known) + size);
    *known = (Known){trace_intern_request(cache->trace, &request), asked_s};
    memcpy(known->key, key, size);
    cache->known_bytes += size + 64;
    g_hash_table_insert(cache->known, known->key, known);
    return known;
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
    if (cache->last == NULL || strcmp(key, cache->last->key) != 0)
        cache->last = g_hash_table_lookup(cache->known, key);
    if (cache->last == NULL && (cache->last = learn(cache, key, (guint)component, is_pending, error)) == NULL)
        return FALSE;
    job->request = cache->last->request;
    job->asked_s = cache->last->asked_s;
    return TRUE;
}
