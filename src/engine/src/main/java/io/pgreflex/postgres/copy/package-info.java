/** Bulk loads with COPY, from a file, a body or rows. It starts at {@link Loader}. */
@NullMarked
package io.pgreflex.postgres.copy;

import org.jspecify.annotations.NullMarked;
