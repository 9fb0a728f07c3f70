/** What the source and the reaction {@code kafka} share: the client's settings, and headers. */
@NullMarked
package io.pgreflex.kafka;

import org.jspecify.annotations.NullMarked;
