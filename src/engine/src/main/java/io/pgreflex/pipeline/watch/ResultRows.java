package io.pgreflex.pipeline.watch;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import java.util.NavigableMap;
import java.util.UUID;

/**
 * Some rows of a query's result, as they were between two transactions.
 *
 * @param total how many rows the whole result has
 * @param more whether others may follow these
 */
public record ResultRows(
    Relation shape, NavigableMap<UUID, Tuple> rows, long total, boolean more) {}
