/** The source's side of a pipeline: reading, queries, fan-out, resync and the safe position. */
@NullMarked
package io.pgreflex.pipeline.feed;

import org.jspecify.annotations.NullMarked;
