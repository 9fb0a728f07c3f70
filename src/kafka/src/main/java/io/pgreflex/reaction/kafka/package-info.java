/** The reaction {@code kafka}: each event becomes a record on a topic. */
@NullMarked
package io.pgreflex.reaction.kafka;

import org.jspecify.annotations.NullMarked;
