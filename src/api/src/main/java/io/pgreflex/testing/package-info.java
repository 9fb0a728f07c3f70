/**
 * Makes up changes, so that a handler can be tested with no database. Start at {@link
 * io.pgreflex.testing.TestTable}.
 */
@NullMarked
package io.pgreflex.testing;

import org.jspecify.annotations.NullMarked;
