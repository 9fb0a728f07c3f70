/** The local files that hold the state of queries. They are only a cache of what PostgreSQL has. */
@NullMarked
package io.pgreflex.query.disk;

import org.jspecify.annotations.NullMarked;
