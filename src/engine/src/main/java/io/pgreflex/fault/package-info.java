/** The one exception that reaches users: what went wrong, what to do, and whether waiting helps. */
@NullMarked
package io.pgreflex.fault;

import org.jspecify.annotations.NullMarked;
