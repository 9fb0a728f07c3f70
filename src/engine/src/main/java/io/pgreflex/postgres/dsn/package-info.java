/** Reads connection strings, and libpq's variables and files, into an {@link Endpoint}. */
@NullMarked
package io.pgreflex.postgres.dsn;

import org.jspecify.annotations.NullMarked;
