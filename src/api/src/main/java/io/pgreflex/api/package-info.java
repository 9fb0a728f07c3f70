/** The interfaces for writing a handler or a kind of reaction. */
@NullMarked
package io.pgreflex.api;

import org.jspecify.annotations.NullMarked;
