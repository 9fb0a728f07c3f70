package io.pgreflex.event;

/**
 * Where a source goes on after a restart.
 *
 * @param memo whatever the source needs to recognise its server, and so to notice a gap
 */
public record Bookmark(Position position, String memo) {}
