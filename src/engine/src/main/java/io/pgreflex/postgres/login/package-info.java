/** Opens a socket, encrypts it and authenticates, as libpq does. Start at {@link Login}. */
@NullMarked
package io.pgreflex.postgres.login;

import org.jspecify.annotations.NullMarked;
