/** What the console, the API and the metrics show. It is served from memory. */
@NullMarked
package io.pgreflex.host.monitor;

import org.jspecify.annotations.NullMarked;
