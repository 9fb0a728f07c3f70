/** Shows a running pipeline's counts, recent events and results, without holding it up. */
@NullMarked
package io.pgreflex.pipeline.watch;

import org.jspecify.annotations.NullMarked;
