package io.pgreflex.reaction.table;

import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.ShapeFitter;
import io.pgreflex.pipeline.TableDefinition;
import java.util.function.Supplier;

/**
 * A kept table that has been fitted to a source's table. All the reaction's sinks share it.
 *
 * @param present reads the source's definition anew
 * @param comparable see {@link KeptTables#isComparable}
 */
record Mirror(
    ShapeFitter fitter,
    TableStatements statements,
    KeptKeys keys,
    TableDefinition source,
    Supplier<TableDefinition> present,
    boolean comparable) {}
