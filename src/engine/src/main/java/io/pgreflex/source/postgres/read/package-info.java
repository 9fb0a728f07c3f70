/** Reads chunks of a source's tables, each in a short transaction of its own. */
@NullMarked
package io.pgreflex.source.postgres.read;

import org.jspecify.annotations.NullMarked;
