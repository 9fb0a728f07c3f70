/** Plans a parsed query: resolves names and types, orders the joins and creates the operators. */
@NullMarked
package io.pgreflex.query.plan;

import org.jspecify.annotations.NullMarked;
