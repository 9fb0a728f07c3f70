package io.pgreflex.api;

/**
 * The metadata of a message that the reaction {@code channel} has sent.
 *
 * @param id the same each time that this event is delivered
 * @param key the same for all the events of one row
 */
public record Origin(String id, String key) {}
