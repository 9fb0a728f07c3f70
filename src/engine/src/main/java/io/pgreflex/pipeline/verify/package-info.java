/** Compares kept tables and the rows of queries with their sources, while changes flow. */
@NullMarked
package io.pgreflex.pipeline.verify;

import org.jspecify.annotations.NullMarked;
