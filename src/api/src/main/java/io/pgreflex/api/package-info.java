/** What the author of a handler sees. */
@NullMarked
package io.pgreflex.api;

import org.jspecify.annotations.NullMarked;
