package io.pgreflex.pipeline;

/**
 * One thing that {@code teardown} or {@code forget} can remove, once the operator agrees.
 *
 * @param what in words, such as "the publication orders"
 */
public record Removal(String what, Runnable action) {}
