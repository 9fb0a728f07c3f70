/** What the host must remember, as tables in schema {@code pgreflex}. */
@NullMarked
package io.pgreflex.store;

import org.jspecify.annotations.NullMarked;
