package io.pgreflex.event;

/**
 * One line of a reaction's checkpoint: within {@code scope}, everything before {@code position} is
 * done. A target stores and returns marks; only the pipeline reads their scopes.
 */
public record Mark(String scope, Position position) {}
