package io.pgreflex.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has a bean's method called when rows change, in a Quarkus application with the extension.
 *
 * <pre>
 * &#64;OnChange(table = "orders", on = Operation.INSERT)
 * &#64;Transactional
 * void book(Order order) { ... }
 * </pre>
 *
 * <p>The method takes one of these, and returns nothing, a {@code Uni} or a {@code
 * CompletionStage}:
 *
 * <ul>
 *   <li>a record that {@link Row#as} fills, or two for the old row and the new one, and perhaps the
 *       {@link Change} too
 *   <li>a {@link Change}, or a {@link Transaction}
 *   <li>a {@code List} of records or of changes
 * </ul>
 *
 * <p>Calls are as for a {@link Handler}. What a {@code @Transactional} method writes to the default
 * datasource is written exactly once. So is what a method writes through a further parameter of
 * Vert.x's type {@code SqlConnection}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OnChange {
  /** Each is {@code schema.table}, or {@code table} for one in {@code public}. */
  String[] table() default {};

  /**
   * The operations. By default, inserts and updates for one record, updates for two, and otherwise
   * all.
   */
  Operation[] on() default {};

  /**
   * In place of a table: the text of a query whose result to follow, or the id of one in the config
   * file.
   */
  String query() default "";

  /** The id of a source in the config file. By default, the application's default datasource. */
  String source() default "";

  /** The reaction's id. By default {@code Class.method}, whose saved state follows a rename. */
  String id() default "";

  /** The id whose saved state it goes on with, where that cannot be told. */
  String renamedFrom() default "";

  /** Whether a new method first gets the rows that exist, as inserts. */
  boolean backfill() default false;

  /** How many calls may run at once. The changes of one row stay in order. */
  int concurrency() default 1;

  /** How often a failed call is repeated before its change becomes a dead letter. */
  int retryAttempts() default 3;

  /** How long one call may take. */
  int timeoutMs() default 30_000;

  /** Whether an exactly-once method is spared the changes that it makes itself. */
  boolean ignoreOwnWrites() default false;

  /** Whether it may trigger itself any number of times in a row. */
  boolean allowLoops() default false;
}
