/** The commands. Each parses its options and prints, and leaves the work to the host package. */
@NullMarked
package io.pgreflex.cli;

import org.jspecify.annotations.NullMarked;
