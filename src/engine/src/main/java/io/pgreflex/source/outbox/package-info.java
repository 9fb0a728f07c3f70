/**
 * The events that SQL subscriptions and applications put in {@code pgstream.events}.
 *
 * <p>A {@link Sequencer} learns which transactions have committed, from a slot or from the table,
 * and writes their order to {@code pgstream.commits}. Events are always read from the table in that
 * order. So a slot holds nothing that the table has not, and losing it loses nothing.
 */
@NullMarked
package io.pgreflex.source.outbox;

import org.jspecify.annotations.NullMarked;
