/** The reaction {@code log}, which prints each change. */
@NullMarked
package io.pgreflex.reaction.log;

import org.jspecify.annotations.NullMarked;
