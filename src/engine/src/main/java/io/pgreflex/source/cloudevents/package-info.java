/** The source {@code cloudevents}: an HTTP endpoint for what the reaction {@code http} sends. */
@NullMarked
package io.pgreflex.source.cloudevents;

import org.jspecify.annotations.NullMarked;
