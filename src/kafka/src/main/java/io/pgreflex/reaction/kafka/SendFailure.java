package io.pgreflex.reaction.kafka;

import org.jspecify.annotations.Nullable;

/**
 * Why a batch is written only up to the event at {@code index}.
 *
 * @param topic null if no record could be made
 */
record SendFailure(int index, @Nullable String topic, Exception cause) {}
