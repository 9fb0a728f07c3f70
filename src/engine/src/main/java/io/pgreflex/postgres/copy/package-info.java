/** Bulk loads with COPY, from a file, a body or rows. Start at {@link CopyLoader}. */
@NullMarked
package io.pgreflex.postgres.copy;

import org.jspecify.annotations.NullMarked;
