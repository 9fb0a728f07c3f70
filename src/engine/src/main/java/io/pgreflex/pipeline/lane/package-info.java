/** One reaction's side of a pipeline: its queue, its thread, and what becomes of failures. */
@NullMarked
package io.pgreflex.pipeline.lane;

import org.jspecify.annotations.NullMarked;
