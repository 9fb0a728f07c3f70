/**
 * Runs a source: the lease, each start, routing to queries and reactions, and the safe position.
 */
@NullMarked
package io.pgreflex.pipeline.feed;

import org.jspecify.annotations.NullMarked;
