/** Detects missed changes, by comparing the server with what was saved with a position. */
@NullMarked
package io.pgreflex.source.postgres.continuity;

import org.jspecify.annotations.NullMarked;
