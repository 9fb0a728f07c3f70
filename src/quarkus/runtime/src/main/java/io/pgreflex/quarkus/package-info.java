/** Runs a host inside a Quarkus application. */
@NullMarked
package io.pgreflex.quarkus;

import org.jspecify.annotations.NullMarked;
