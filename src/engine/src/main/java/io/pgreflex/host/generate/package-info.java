/** Writes a typed script or handler for the tables of a source, from the live catalog. */
@NullMarked
package io.pgreflex.host.generate;

import org.jspecify.annotations.NullMarked;
