/** The metrics at /q/metrics. They name sources, queries and reactions, and hold no row data. */
@NullMarked
package io.pgreflex.quarkus.metrics;

import org.jspecify.annotations.NullMarked;
