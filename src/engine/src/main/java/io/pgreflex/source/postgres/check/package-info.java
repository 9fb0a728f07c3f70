/** Checks the server, the tables and the role, for a start and for {@code doctor}. */
@NullMarked
package io.pgreflex.source.postgres.check;

import org.jspecify.annotations.NullMarked;
