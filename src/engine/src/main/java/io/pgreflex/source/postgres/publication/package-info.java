/** Makes a source's publications, and keeps them from failing the application's writes. */
@NullMarked
package io.pgreflex.source.postgres.publication;

import org.jspecify.annotations.NullMarked;
