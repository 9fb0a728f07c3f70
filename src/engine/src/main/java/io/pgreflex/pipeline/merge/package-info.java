/** Several sources as one, for a query that joins across them. */
@NullMarked
package io.pgreflex.pipeline.merge;

import org.jspecify.annotations.NullMarked;
