package io.pgreflex.template;

import io.pgreflex.event.Tuple;

/**
 * A statement and its parameters. The text contains nothing that came from an event.
 *
 * @param parameters the values of $1, $2 and so on, as text for the server to parse
 */
public record BoundSql(String text, Tuple parameters) {}
