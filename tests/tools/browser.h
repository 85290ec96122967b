/* Opens a page in headless Chromium, and watches it through the DevTools protocol. */
#pragma once

#include "tests/support/program.h"

typedef struct Browser Browser;

/* Skips the test, saying so, if there is no Chromium on PATH. The browser closes when the test ends. */
Browser *browser_start(void);

/* Loads a file, and returns its script errors and its requests for anything else, a line each. */
const char *browser_open(Browser *browser, const char *path);

/* The value of a JavaScript expression in the page, as text. */
const char *browser_evaluate(Browser *browser, const char *expression);

/* Moves the mouse to the middle of the first element that the CSS selector finds. */
void browser_hover(Browser *browser, const char *selector);
