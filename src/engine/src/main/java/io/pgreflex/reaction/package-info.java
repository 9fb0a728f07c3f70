/** The code that reactions share, mostly for writing to PostgreSQL. Each kind has a subpackage. */
@NullMarked
package io.pgreflex.reaction;

import org.jspecify.annotations.NullMarked;
