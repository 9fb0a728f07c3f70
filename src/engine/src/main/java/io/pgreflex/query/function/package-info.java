/** The operators, functions and aggregates of the language, each with the type of its result. */
@NullMarked
package io.pgreflex.query.function;

import org.jspecify.annotations.NullMarked;
