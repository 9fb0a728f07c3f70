package io.pgreflex.reaction.kafka;

import org.jspecify.annotations.Nullable;

/** Why a batch is written only up to an index. The topic is null if no record could be made. */
record SendFailure(int index, @Nullable String topic, Exception cause) {}
