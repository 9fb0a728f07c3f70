/**
 * The triggers {@code timer://} and {@code cron://}: a message with no body, once, at intervals or
 * at the times of a calendar.
 */
@NullMarked
package io.pgreflex.source.timer;

import org.jspecify.annotations.NullMarked;
