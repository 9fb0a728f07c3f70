package io.pgreflex.reaction.handler;

import io.pgreflex.event.Event;

/**
 * A call that threw or timed out.
 *
 * @param first the first event of the call
 * @param from with {@code to}, the call's range in the last batch; empty if it began earlier
 */
record CallFailure(Event first, int from, int to, Throwable cause) {}
