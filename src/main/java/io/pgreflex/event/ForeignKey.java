package io.pgreflex.event;

import java.util.List;

/**
 * A constraint between two tables of a source, which a query can follow by its name.
 *
 * @param columns those of {@code from}, in the order of {@code referenced}, which are of {@code to}
 */
public record ForeignKey(
    String name, Relation from, List<String> columns, Relation to, List<String> referenced) {}
