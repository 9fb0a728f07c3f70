/** The reaction {@code storedproc-postgres}: one statement for each event, from a template. */
@NullMarked
package io.pgreflex.reaction.storedproc;

import org.jspecify.annotations.NullMarked;
