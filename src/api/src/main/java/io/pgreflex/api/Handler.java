package io.pgreflex.api;

/**
 * Your code, called once for each transaction that commits in the source. Implement it in a
 * {@code @Named} bean, and give that name as a reaction's {@code handler}.
 *
 * <ul>
 *   <li><b>Order.</b> Calls come one at a time, in commit order. With {@code concurrency: N}, up to
 *       N run at once, each with a transaction's changes for some of the keys; the changes of one
 *       key stay in order.
 *   <li><b>Repeats.</b> Returning says that the changes are dealt with. After a crash or a failure
 *       they may still come again, with the same {@link Change#id}.
 *   <li><b>Threads.</b> A call is never on an event loop, so it may block. One that outlasts {@code
 *       timeoutMs} is interrupted, and has failed.
 * </ul>
 *
 * @see ChangeHandler
 * @see AsyncHandler
 */
public interface Handler {
  /**
   * @throws Outage to be called again later, for as long as it takes
   * @throws Exception to be retried with the whole transaction, and then with each change alone. A
   *     change that still fails becomes a dead letter
   */
  void handle(Transaction transaction) throws Exception;
}
