package io.pgreflex.api;

/**
 * A kind of reaction from your own jar. Implement it in a public class with a public constructor
 * without parameters, and name that class in {@code
 * META-INF/services/io.pgreflex.api.ReactionKind}. One instance serves all reactions of the kind,
 * from any thread.
 *
 * <ul>
 *   <li><b>Order.</b> A handler gets the changes of its source in commit order. With {@code
 *       concurrency: N} there are N handlers, and the changes of one key stay in order.
 *   <li><b>Durability.</b> Returning from a call says that its changes are durable in the target.
 *       The source may then forget them, so a handler keeps no buffer across calls.
 *   <li><b>Duplicates.</b> Delivery is at least once. After a crash or a failure a change may come
 *       again, with the same {@link Change#id}.
 *   <li><b>Threads.</b> A handler gets one call at a time, never on an event loop, so it may block.
 *       A call that outlasts {@code timeoutMs} is interrupted and has failed. Only a call that
 *       ignores the interrupt can overlap the next call, or {@code close}.
 * </ul>
 *
 * @param <S> the record whose components are the kind's keys
 */
public interface ReactionKind<S extends Record> {
  /** The name that a config writes after {@code kind}: lower-case letters, digits and dashes. */
  String name();

  /**
   * A component is a {@code String}, {@code Integer}, {@code Long}, {@code Boolean}, {@code Path},
   * enum or record, or a {@code List} or a {@code Map} of these. Its key is required unless it is
   * {@code @Nullable}, a list or a map. The constructor does no I/O, and refuses a value with an
   * {@link IllegalArgumentException} whose message holds no secret.
   *
   * @see Secret
   * @see Description
   */
  Class<S> settings();

  /**
   * Connects to the target. The host calls this for each source and each unit of concurrency, and
   * again after an {@link Outage}. A handler that is {@link AutoCloseable} is closed after its last
   * call.
   *
   * @throws Exception to be called again later, while the changes wait
   */
  Handler open(S settings) throws Exception;

  /**
   * Tests the target without changing it, for {@code doctor} and the console's form.
   *
   * @throws Exception whose message tells the operator what is wrong
   */
  default void check(S settings) throws Exception {}
}
