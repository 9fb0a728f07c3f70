package io.pgreflex.reaction.handler;

import static io.pgreflex.reaction.handler.SinkDriver.assertOutage;
import static io.pgreflex.reaction.handler.SinkDriver.assertRejected;
import static io.pgreflex.reaction.handler.SinkDriver.inserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.AsyncHandler;
import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Outage;
import io.pgreflex.api.Transaction;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.testkit.Eventually;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class HandlerSinkTest {
  private final List<Object> seen = new CopyOnWriteArrayList<>();
  private final List<Sink> sinks = new ArrayList<>();
  private final Semaphore never = new Semaphore(0);

  @AfterEach
  void close() {
    never.release(1000);
    sinks.forEach(Sink::close);
  }

  @Test
  void aHandlerIsCalledOnceForEachTransaction() throws Exception {
    open(transaction -> seen.add(ids(transaction))).write(inserts(10, 11, 20, 30, 31), false);
    assertThat(seen).containsExactly(List.of(10, 11), List.of(20), List.of(30, 31));
  }

  @Test
  void aThrowRejectsItsTransactionAndTheSinkGoesOn() throws Exception {
    Sink sink = open(transaction -> transaction.forEach(this::failOn21));
    assertRejected(sink, inserts(10, 20, 21, 22, 30), 1, 4, "no 21");
    sink.write(inserts(30), false);
    assertThat(seen).containsExactly(10, 20, 30);
  }

  @Test
  void aChangeHandlersThrowRejectsOnlyItsChange() {
    assertRejected(open((ChangeHandler) this::failOn21), inserts(10, 20, 21, 22), 2, 3, "no 21");
    assertThat(seen).containsExactly(10, 20);
  }

  @Test
  void anAsynchronousCallLastsUntilItsStageCompletes() {
    AsyncHandler handler =
        transaction -> CompletableFuture.runAsync(() -> transaction.forEach(this::failOn21));
    assertRejected(open(handler), inserts(10, 21, 30), 1, 2, "no 21");
    assertThat(seen).containsExactly(10);
  }

  @Test
  void anAsynchronousCallIsCancelledAtTheTimeOut() {
    CompletableFuture<Void> stage = new CompletableFuture<>();
    assertRejected(open((AsyncHandler) transaction -> stage, 200), inserts(10), 0, 1, "200 ms");
    Eventually.holds(() -> assertThat(stage).isCancelled());
  }

  @Test
  void anOutageBlamesNoEventEvenWhenWrapped() {
    Sink sink =
        open(
            transaction -> {
              throw new IOException(new Outage("mail is down"));
            });
    assertOutage(() -> sink.write(inserts(10), false), "mail is down");
  }

  @Test
  void aCallThatIgnoresInterruptsIsLeftBehindAndTakesNoFurtherChange() throws Exception {
    CompletableFuture<Thread> stuck = new CompletableFuture<>();
    ChangeHandler handler =
        change -> {
          if (id(change) == 11) {
            stuck.complete(Thread.currentThread());
            never.acquireUninterruptibly();
          }
          seen.add(id(change));
        };
    Sink sink = open(handler, 500);
    assertRejected(sink, inserts(10, 11, 12), 1, 2, "did not return within 500 ms");
    sink.write(inserts(20), false);
    never.release();
    stuck.get().join();
    assertThat(seen).containsExactly(10, 20, 11);
  }

  @Test
  @Tag("long")
  void stuckCallsMakeTheReactionWaitInsteadOfPilingUp() {
    Sink sink = open(transaction -> never.acquireUninterruptibly(), 1);
    for (int i = 0; i < 32; i++) {
      assertRejected(sink, inserts(10), 0, 1, "did not return");
    }
    assertOutage(() -> sink.write(inserts(10), false), "still running");
  }

  @Test
  void anInterruptThatACallLeavesBehindDoesNotReachTheNext() throws Exception {
    Sink sink =
        open(
            transaction -> {
              seen.add(Thread.currentThread().isInterrupted());
              Thread.currentThread().interrupt();
            });
    sink.write(inserts(10, 20), false);
    assertThat(seen).containsExactly(false, false);
  }

  @Test
  void aLargeTransactionIsOneCall() throws Exception {
    writeInParts(open(transaction -> seen.add(ids(transaction))));
    assertThat(seen).containsExactly(List.of(10, 11, 12, 13), List.of(20));
  }

  @Test
  void whatACallLeavesUnreadIsNotAnotherTransaction() throws Exception {
    writeInParts(open(transaction -> seen.add(id(transaction.iterator().next()))));
    assertThat(seen).containsExactly(10, 20);
  }

  @Test
  void waitingForAPartDoesNotCountTowardsTheTimeOut() throws Exception {
    Sink sink = open(transaction -> seen.add(ids(transaction)), 500);
    sink.write(inserts(10), true);
    // A longer time-out elsewhere is the proof that this one would have passed.
    assertRejected(open(transaction -> never.acquire(), 600), inserts(10), 0, 1, "600 ms");
    sink.write(inserts(11), false);
    assertThat(seen).containsExactly(List.of(10, 11));
  }

  @Test
  void aFailureAfterEarlierPartsAreGoneBlamesNoSingleEvent() throws Exception {
    Sink sink = open(transaction -> transaction.forEach(this::failOn21));
    sink.write(inserts(20), true);
    assertRejected(sink, inserts(21, 22), 0, 0, "no 21");
    sink.write(inserts(20), false);
    assertThat(seen).containsExactly(20, 20);
  }

  @Test
  void aTransactionThatIsCutOffNeverLooksComplete() throws Exception {
    CompletableFuture<List<Integer>> outcome = new CompletableFuture<>();
    Sink sink =
        open(
            transaction -> {
              try {
                outcome.complete(ids(transaction));
              } catch (CancellationException e) {
                outcome.completeExceptionally(new IOException(e));
              }
            });
    sink.write(inserts(10), true);
    sink.close();
    assertThatThrownBy(outcome::join).hasMessageContaining("given up");
  }

  @Test
  void aTransactionIsReadOnceAndOnlyDuringItsCall() throws Exception {
    assertRejected(
        open(transaction -> seen.add(List.of(ids(transaction), ids(transaction)))),
        inserts(10),
        0,
        1,
        "only once");
    open(seen::add).write(inserts(10, 20), false);
    assertThatThrownBy(() -> ids((Transaction) seen.get(0))).hasMessageContaining("only while");
  }

  @Test
  void theBeanIsLookedUpWhenTheSinkOpens() {
    Reaction reaction =
        SinkDriver.reaction(new HandlerSettings("mail", null), name -> "no handler");
    assertThatThrownBy(() -> SinkDriver.open(reaction)).hasMessageContaining("@Named(\"mail\")");
  }

  private static void writeInParts(Sink sink) throws Rejection {
    sink.write(inserts(10, 11), true);
    sink.write(inserts(), true);
    sink.write(inserts(12, 13), true);
    sink.write(inserts(), false);
    sink.write(inserts(20), false);
  }

  private void failOn21(Change change) {
    if (id(change) == 21) {
      throw new AssertionError("no 21");
    }
    seen.add(id(change));
  }

  private static List<Integer> ids(Transaction transaction) {
    return transaction.stream().map(HandlerSinkTest::id).toList();
  }

  private static int id(Change change) {
    return change.row().getInt("id");
  }

  private Sink open(Handler handler) {
    return open(handler, null);
  }

  private Sink open(Handler handler, Integer timeoutMs) {
    Sink sink =
        SinkDriver.open(SinkDriver.reaction(new HandlerSettings("it", timeoutMs), name -> handler));
    sinks.add(sink);
    return sink;
  }
}
