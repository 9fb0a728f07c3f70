/** Calls the user's own {@link io.pgreflex.api.Handler}, with lazy views of the events. */
@NullMarked
package io.pgreflex.reaction.handler;

import org.jspecify.annotations.NullMarked;
