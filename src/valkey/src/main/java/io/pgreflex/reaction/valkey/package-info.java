/** The reaction {@code valkey}, which keeps a cache fresh or appends to a stream. */
@NullMarked
package io.pgreflex.reaction.valkey;

import org.jspecify.annotations.NullMarked;
