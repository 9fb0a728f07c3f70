/** Runs a shop on an embedded PostgreSQL. The launcher starts it; it is not in the jar. */
@NullMarked
package io.pgreflex.demo;

import org.jspecify.annotations.NullMarked;
