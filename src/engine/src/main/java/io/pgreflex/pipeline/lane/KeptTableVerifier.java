package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.queue.EventQueue;
import io.pgreflex.pipeline.verify.Follower;
import io.pgreflex.pipeline.verify.ResultComparison;
import io.pgreflex.pipeline.verify.ResultPages;
import io.pgreflex.pipeline.verify.Verification;
import io.pgreflex.pipeline.verify.VerificationSlot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Verifies a reaction's kept tables, on its lane and between its changes. */
final class KeptTableVerifier {
  private static final Duration POLL = Duration.ofMillis(10);

  final VerificationSlot slot = new VerificationSlot();

  private final LaneContext context;
  private final RunContext run;
  private final Backfill backfill;
  private final BackfillRequests requests;
  private final ResultPages pages;

  KeptTableVerifier(
      LaneContext context,
      RunContext run,
      Backfill backfill,
      BackfillRequests requests,
      ResultPages pages) {
    this.context = context;
    this.run = run;
    this.backfill = backfill;
    this.requests = requests;
    this.pages = pages;
  }

  boolean isActive() {
    return slot.running().isPresent();
  }

  Position barrier() {
    return slot.running().map(Verification::barrier).orElse(Position.END);
  }

  void observe(List<Event> changes) {
    slot.running().ifPresent(running -> running.observe(changes));
  }

  /** Does one piece of work between two transactions. Returns false if it is the stream's turn. */
  boolean step(OpenSinks sinks, EventQueue queue) {
    if (backfill.isActive()) {
      slot.abandon();
      return false;
    }
    Verification running =
        slot.due(request -> new Verification(run, request, parts())).orElse(null);
    if (running == null) {
      return false;
    }
    if (!running.isDone()) {
      return running.step(follower(sinks, queue));
    }
    if (!running.unmended().isEmpty()) {
      requests.askAgain(running.unmended());
      backfill.requestsChanged();
    }
    slot.finish(context.status());
    requests.disconnect();
    return true;
  }

  private List<Verification.Part> parts() {
    List<Verification.Part> parts = new ArrayList<>();
    requests
        .fitter()
        .tables()
        .forEach(table -> parts.add(Verification.Part.of(run, table, () -> rowsOf(table))));
    for (String feed : new TreeSet<>(context.planned().feeds())) {
      if (!feed.equals(run.source())) {
        parts.add(
            new Verification.Part(
                Relation.ofQuery(feed, List.of()),
                () -> new ResultComparison(pages, feed, requests.fitter().kept()::rowsOf)));
      }
    }
    return parts;
  }

  private HeldRows rowsOf(Relation table) {
    if (requests.reads().stream().anyMatch(read -> read.table().isSameTable(table))) {
      throw Fault.outage("Its backfill is paused.");
    }
    return requests.fitter().rowsOf(table);
  }

  private Follower follower(OpenSinks sinks, EventQueue queue) {
    return new Follower() {
      @Override
      public Duration patience() {
        return POLL;
      }

      @Override
      public boolean hasPassed(Relation table, Position position) {
        return queue.hasTakenAllBefore(position);
      }

      @Override
      public void mend(List<Event> events) {
        backfill.mend(events, sinks);
      }

      @Override
      public void recover() {
        requests.disconnect();
      }
    };
  }
}
