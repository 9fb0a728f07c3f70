/**
 * The steps of a plan, each of which turns changes of its input into changes of its output. They
 * know nothing of Cypher, and save nothing that can be rebuilt from the tables' rows.
 */
@NullMarked
package io.pgreflex.query.operator;

import org.jspecify.annotations.NullMarked;
