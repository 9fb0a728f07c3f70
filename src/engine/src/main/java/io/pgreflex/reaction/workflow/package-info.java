/**
 * The steps of a workflow: each event becomes a body with headers, which the steps filter, reshape,
 * log and send to PostgreSQL.
 */
@NullMarked
package io.pgreflex.reaction.workflow;

import org.jspecify.annotations.NullMarked;
