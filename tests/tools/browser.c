#include "tests/tools/browser.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct Browser {
    GPid pid;
    FILE *commands, *answers;
    int last_id;
    const char *session, *url;
    gboolean has_loaded;
    GString *trouble;
};

/* Chromium reads commands from descriptor 3 and answers on 4. It can look up no host. */
static const char launch[] =
    "exec \"$0\" --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --disable-dev-shm-usage "
    "--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1040,800 --remote-debugging-pipe \"$@\" "
    "3<&0 4>&1 </dev/null >/dev/null 2>&1";

static void free_json(gpointer value)
{
    json_decref(value);
}

static void note_event(Browser *browser, const char *method, json_t *details)
{
    const char *url = NULL;
    const char *text = NULL;
    if (g_str_equal(method, "Page.loadEventFired"))
        browser->has_loaded = TRUE;
    else if (g_str_equal(method, "Network.requestWillBeSent") &&
             json_unpack(details, "{s{ss}}", "request", "url", &url) == 0 && !g_str_equal(url, browser->url))
        g_string_append_printf(browser->trouble, "request: %s\n", url);
    else if (g_str_equal(method, "Runtime.exceptionThrown") ||
             g_str_equal(method, "Runtime.consoleAPICalled"))
        g_string_append_printf(browser->trouble, "script: %s\n", (char *)keep(json_dumps(details, 0), free));
    else if (g_str_equal(method, "Log.entryAdded") &&
             json_unpack(details, "{s{ss}}", "entry", "text", &text) == 0)
        g_string_append_printf(browser->trouble, "log: %s\n", text);
}

static json_t *receive(Browser *browser)
{
    char *text = NULL;
    size_t size = 0;
    cr_assert(getdelim(&text, &size, '\0', browser->answers) > 0, "Chromium has stopped");
    json_t *message = keep(json_loads(text, 0, NULL), free_json);
    free(text);
    const char *method = json_string_value(json_object_get(message, "method"));
    if (method != NULL)
        note_event(browser, method, json_object_get(message, "params"));
    return message;
}

/* Takes over `parameters`, which may be NULL. */
static void send_command(Browser *browser, const char *method, json_t *parameters)
{
    json_auto_t *command = json_pack("{si ss so* ss*}", "id", ++browser->last_id, "method", method, "params",
                                     parameters, "sessionId", browser->session);
    json_dumpf(command, browser->commands, 0);
    (void)fputc('\0', browser->commands);
    (void)fflush(browser->commands);
}

static json_t *call(Browser *browser, const char *method, json_t *parameters)
{
    send_command(browser, method, parameters);
    json_t *answer = receive(browser);
    while (json_integer_value(json_object_get(answer, "id")) != browser->last_id)
        answer = receive(browser);
    cr_assert_null(json_object_get(answer, "error"), "%s failed", method);
    return json_object_get(answer, "result");
}

/* Chromium ends when its commands do. */
static void browser_free(gpointer data)
{
    Browser *browser = data;
    (void)fclose(browser->commands);
    waitpid(browser->pid, NULL, 0);
    (void)fclose(browser->answers);
    g_string_free(browser->trouble, TRUE);
    g_free(browser);
}

static const char *find_chromium(void)
{
    static const char *const names[] = {"chromium", "chromium-browser", "google-chrome"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        char *path = g_find_program_in_path(names[i]);
        if (path != NULL)
            return keep(path, g_free);
    }
    cr_skip_test("there is no chromium on PATH, so the report is not opened in a browser");
    return NULL;
}

Browser *browser_start(void)
{
    const char *arguments[] = {"/bin/sh",
                               "-c",
                               launch,
                               find_chromium(),
                               text_of("--user-data-dir=%s", temp_path("profile")),
                               geteuid() == 0 ? "--no-sandbox" : NULL, /* as root it starts no other way */
                               NULL};
    int to = 0;
    int from = 0;
    GPid pid = 0;
    cr_assert(g_spawn_async_with_pipes(NULL, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                       &pid, &to, &from, NULL, NULL));
    Browser *browser = g_new(Browser, 1);
    *browser = (Browser){.pid = pid,
                         .commands = fdopen(to, "w"),
                         .answers = fdopen(from, "r"),
                         .url = "",
                         .trouble = g_string_new(NULL)};
    keep(browser, browser_free);

    json_t *tab = call(browser, "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_t *session =
        call(browser, "Target.attachToTarget",
             json_pack("{sO sb}", "targetId", json_object_get(tab, "targetId"), "flatten", TRUE));
    browser->session = json_string_value(json_object_get(session, "sessionId"));
    for (const char *const *domain = LIST("Page", "Runtime", "Network", "Log"); *domain != NULL; domain++)
        call(browser, text_of("%s.enable", *domain), NULL);
    return browser;
}

const char *browser_open(Browser *browser, const char *path)
{
    browser->url = keep(g_filename_to_uri(path, NULL, NULL), g_free);
    g_string_truncate(browser->trouble, 0);
    call(browser, "Page.navigate", json_pack("{ss}", "url", browser->url));
    for (browser->has_loaded = FALSE; !browser->has_loaded;)
        receive(browser);
    browser_evaluate(browser, "0"); /* by its answer, all that loading caused has been reported */
    return text_of("%s", browser->trouble->str);
}

const char *browser_evaluate(Browser *browser, const char *expression)
{
    json_t *outcome =
        call(browser, "Runtime.evaluate", json_pack("{ss}", "expression", text_of("String(%s)", expression)));
    const char *value = json_string_value(json_object_get(json_object_get(outcome, "result"), "value"));
    cr_assert_not_null(value, "the page cannot evaluate %s", expression);
    return value;
}

void browser_hover(Browser *browser, const char *selector)
{
    json_auto_t *event = json_loads(
        browser_evaluate(browser,
                         text_of("(mark => { mark.scrollIntoView({block: 'center'});"
                                 " const box = mark.getBoundingClientRect();"
                                 " return JSON.stringify({type: 'mouseMoved', x: box.x + box.width / 2,"
                                 " y: box.y + box.height / 2}); })(document.querySelector('%s'))",
                                 selector)),
        0, NULL);
    call(browser, "Input.dispatchMouseEvent", json_incref(event));
}
