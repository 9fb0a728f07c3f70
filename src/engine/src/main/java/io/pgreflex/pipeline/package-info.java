/**
 * From a {@link io.pgreflex.pipeline.Source} to its {@link io.pgreflex.pipeline.Reaction}s:
 * fan-out, order, retry, backlog, dead letters, and the position that is safe to confirm.
 */
@NullMarked
package io.pgreflex.pipeline;

import org.jspecify.annotations.NullMarked;
