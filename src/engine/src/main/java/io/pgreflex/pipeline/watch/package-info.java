/**
 * What can be seen of a running pipeline: counts, recent events, results. Nothing here holds it up.
 */
@NullMarked
package io.pgreflex.pipeline.watch;

import org.jspecify.annotations.NullMarked;
