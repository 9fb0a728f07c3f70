/** The source {@code kafka}: a consumer group reads what the reaction {@code kafka} wrote. */
@NullMarked
package io.pgreflex.source.kafka;

import org.jspecify.annotations.NullMarked;
