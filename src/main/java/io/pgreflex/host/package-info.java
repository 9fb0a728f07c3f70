/** Puts the parts together from a config and runs them. The commands call nothing below it. */
@NullMarked
package io.pgreflex.host;

import org.jspecify.annotations.NullMarked;
