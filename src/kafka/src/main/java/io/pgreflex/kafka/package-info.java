/** The client's settings and the headers that the source and the reaction {@code kafka} share. */
@NullMarked
package io.pgreflex.kafka;

import org.jspecify.annotations.NullMarked;
