/** The metrics at /q/metrics. They name sources, queries and reactions, and hold no row data. */
@NullMarked
package io.pgreflex.web.metrics;

import org.jspecify.annotations.NullMarked;
