/** The logs through which a source passes its events on to the queries over several sources. */
@NullMarked
package io.pgreflex.pipeline.relay;

import org.jspecify.annotations.NullMarked;
