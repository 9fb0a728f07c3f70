/** A CSV file as a finite source of messages, each with some of its rows. */
@NullMarked
package io.pgreflex.source.csv;

import org.jspecify.annotations.NullMarked;
