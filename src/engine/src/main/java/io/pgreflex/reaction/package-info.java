/** One package for each kind of reaction, and here what those that write to PostgreSQL share. */
@NullMarked
package io.pgreflex.reaction;

import org.jspecify.annotations.NullMarked;
