/**
 * The console. A {@code *Pages} class answers requests, records hold what is shown, and the Qute
 * templates that {@code PageTemplates} lists turn those into HTML.
 */
@NullMarked
package io.pgreflex.web.console;

import org.jspecify.annotations.NullMarked;
