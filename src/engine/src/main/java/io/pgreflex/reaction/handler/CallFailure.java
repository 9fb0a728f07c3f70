package io.pgreflex.reaction.handler;

/** A call that threw or timed out. */
record CallFailure(BatchHandoff.Call call, Throwable cause) {}
