/** The live figures that the console, the API and the metrics show, served from memory. */
@NullMarked
package io.pgreflex.host.monitor;

import org.jspecify.annotations.NullMarked;
