/** Carries the wire protocol's messages, and interprets the server's errors and notices. */
@NullMarked
package io.pgreflex.postgres.protocol;

import org.jspecify.annotations.NullMarked;
