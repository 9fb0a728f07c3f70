package io.pgreflex.query;

import java.util.List;

/**
 * The changes to a query's state since it was last saved.
 *
 * @param firstNumber the number of the first chunk; the others follow it
 * @param keepFrom once these chunks are stored, those numbered below this are no longer needed
 */
public record StateDelta(long firstNumber, List<byte[]> chunks, long keepFrom) {}
