/** Reads tables in chunks, and fits each chunk into the stream of their changes. */
@NullMarked
package io.pgreflex.pipeline.read;

import org.jspecify.annotations.NullMarked;
