/** From the tree of a query to its operators: names, types, join order and what is kept. */
@NullMarked
package io.pgreflex.query.plan;

import org.jspecify.annotations.NullMarked;
