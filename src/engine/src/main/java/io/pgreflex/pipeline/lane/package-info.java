/** Delivers events to one reaction: its sinks, checkpoint, retries and dead letters. */
@NullMarked
package io.pgreflex.pipeline.lane;

import org.jspecify.annotations.NullMarked;
