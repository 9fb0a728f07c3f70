/** What the author of a handler or of a kind of reaction sees. */
@NullMarked
package io.pgreflex.api;

import org.jspecify.annotations.NullMarked;
