package io.pgreflex.reaction.handler;

import io.pgreflex.api.Handler;
import org.jspecify.annotations.Nullable;

/**
 * A handler with what its application knows of it.
 *
 * @param database null unless its writes there are to commit with its checkpoint
 * @param method null unless it stands for an annotated method
 */
public record ApplicationHandler(
    Handler handler, @Nullable ApplicationDatabase database, @Nullable OnChangeMethod method) {}
