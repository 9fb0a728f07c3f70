/**
 * The values that a query computes with, and how they are compared, hashed and written.
 *
 * <p>A value is null, a Boolean, Long, BigDecimal, Double, String, List, Map, LocalDate, LocalTime,
 * OffsetTime, LocalDateTime, ZonedDateTime or {@link io.pgreflex.query.expression.CypherDuration}.
 * A slot of a row may also hold a {@link io.pgreflex.query.expression.TextValue} or a whole packed
 * row.
 */
@NullMarked
package io.pgreflex.query.expression;

import org.jspecify.annotations.NullMarked;
