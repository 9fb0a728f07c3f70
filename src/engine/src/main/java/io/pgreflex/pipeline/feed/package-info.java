/** Runs a source: the lease, each start, the routing of events, and the safe position. */
@NullMarked
package io.pgreflex.pipeline.feed;

import org.jspecify.annotations.NullMarked;
