/** The tables that a source tracks, as the config names them and the catalog describes them. */
@NullMarked
package io.pgreflex.source.postgres.scope;

import org.jspecify.annotations.NullMarked;
