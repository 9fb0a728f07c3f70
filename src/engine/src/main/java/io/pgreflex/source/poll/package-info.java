/**
 * Polls a table by a watermark column.
 *
 * <p>A row's position is worked out from the row alone: its watermark, and then its key. So the
 * saved position is the watermark, and a row that is read again after a crash has the position that
 * it had before, whatever has become of its neighbours.
 */
@NullMarked
package io.pgreflex.source.poll;

import org.jspecify.annotations.NullMarked;
