/** The host's saved state, as tables in schema {@code pgreflex}. */
@NullMarked
package io.pgreflex.store;

import org.jspecify.annotations.NullMarked;
