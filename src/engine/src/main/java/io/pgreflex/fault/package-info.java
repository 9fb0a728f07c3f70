/** The exceptions that reach users: what went wrong, what to do, and whether waiting helps. */
@NullMarked
package io.pgreflex.fault;

import org.jspecify.annotations.NullMarked;
