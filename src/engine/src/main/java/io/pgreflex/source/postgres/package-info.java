/**
 * The source {@code postgres}: the changes of tables, by logical replication.
 *
 * <p>A {@code Scope} is what the config asks for, and {@code Tracking} finds its tables. {@code
 * Publications} and the {@code Keeper} have the server publish them without ever failing a write. A
 * {@code Memo} of all this is saved with the position, so that {@code Drift} and {@code Continuity}
 * can tell when changes were missed.
 */
@NullMarked
package io.pgreflex.source.postgres;

import org.jspecify.annotations.NullMarked;
