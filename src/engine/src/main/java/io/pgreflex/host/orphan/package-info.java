/** Finds the saved state that no entry of a config claims. */
@NullMarked
package io.pgreflex.host.orphan;

import org.jspecify.annotations.NullMarked;
